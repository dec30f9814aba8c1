from agentlog_instrumentors.catalog import INTEGRATIONS


def test_each_integration_has_an_instrumentor_that_knows_its_state_and_start_up_loads_none(project):
    source = """
        import sys
        from importlib.metadata import entry_points
        import agentlog
        assert "opentelemetry.instrumentation.instrumentor" not in sys.modules
        from opentelemetry.instrumentation.instrumentor import BaseInstrumentor
        from agentlog_instrumentors.catalog import INTEGRATIONS

        listed = {entry.name: entry.load()() for entry in entry_points(group="agentlog_instrumentor")}
        assert listed.keys() == INTEGRATIONS.keys()
        for name, instrumentor in listed.items():
            assert isinstance(instrumentor, BaseInstrumentor)
            assert instrumentor.is_instrumented_by_opentelemetry
            instrumentor.uninstrument()
            assert [each for each in INTEGRATIONS if not INTEGRATIONS[each].is_attached] == [name]
            instrumentor.instrument()
        agentlog.disable()
        print([each.is_instrumented_by_opentelemetry for each in listed.values()].count(False))
    """
    project.write("app.py", source)
    done = project.run("python", "app.py", AGENTLOG="true")
    assert (done.stdout, done.stderr) == (f"{len(INTEGRATIONS)}\n", "")
