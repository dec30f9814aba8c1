def test_a_function_that_looks_at_its_caller_finds_the_program(project):
    project.write(
        "library.py",
        """
        import sys, warnings

        def callers_module():
            return sys._getframe(1).f_globals["__name__"]

        def old(divisor):
            warnings.warn("old is going", DeprecationWarning, stacklevel=2)
            return 1 / divisor
        """,
    )
    done = project.launch(
        "import library\nprint(library.callers_module())\nlibrary.old(0)", exits=1, AGENTLOG_TOOLS="library:*"
    )
    assert done.stdout == "__main__\n"
    assert done.stderr.startswith(f"{project.folder / 'app.py'}:3: DeprecationWarning: old is going")
    assert [frame.function for frame in project.steps[1].failure.error.frames] == ["old", "<module>"]
