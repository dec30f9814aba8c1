from agentlog.journal import excerpt, reader, store


def test_the_context_of_a_long_run_is_from_an_excerpt_that_keeps_an_early_failure(project):
    project.launch(
        """
        import agentlog
        lookup = agentlog.tool("lookup")(lambda name: {"rate": "seven percent"})
        price = agentlog.tool("price")(lambda rate: 1 + rate)
        pad = agentlog.tool("pad")(lambda text: None)
        try:
            price(lookup("vat")["rate"])
        except TypeError:
            pass
        for n in range(300):
            pad("some words " * 5000)
        """,
        AGENTLOG_MAX_MB=100,
    )
    assert f"# notice: {reader.UNREAD}\n" in project.context
    assert project.lines()[0]["tag"] == "error"
    assert "seven percent" in project.context
    part = reader.read_excerpt(store.launches(project.store)[0])
    assert (part.unread, part.dropped) == (True, False)
    assert [step.name for step in part.steps[:2]] == ["lookup", "price"]
    assert part.steps[-1].number == 302
    assert len(part.steps) < excerpt.NEWEST_BYTES / 55_000 + 5
    assert len(project.steps) == 302
    assert "partial" not in project.agentlog("context").stdout
