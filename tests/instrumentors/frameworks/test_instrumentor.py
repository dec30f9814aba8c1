def test_no_framework_is_imported_and_a_package_of_the_same_name_is_left_alone(project):
    project.write("agents/__init__.py", "")
    project.write("agents/run.py", "NAME = 'mine'")
    done = project.launch("""
        import sys
        import agents.run

        assert not [name for name in sys.modules if name.startswith(("langchain", "llama_index", "openai"))]
        print(agents.run.NAME)
    """)
    assert (done.stdout, done.stderr) == ("mine\n", "")
