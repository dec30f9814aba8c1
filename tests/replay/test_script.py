import pytest

from agentlog.replay.script import FORMAT, Script, ToolEntry, load, save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recording_reads_the_same_however_it_was_saved(tmp_path, encoding):
    script = Script(format=FORMAT, session="sess_1", calls=[ToolEntry(step=1, name="look", result="Zürich")])
    (tmp_path / "saved").write_text(save(script), encoding, newline="\r\n")
    assert load(tmp_path / "saved") == script
