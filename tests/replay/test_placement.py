import sys

from agentlog.replay import import_paths
from agentlog.replay.placement import Placement
from tests.repositories import folder_in, git, repository_in


def test_an_editable_install_from_another_worktree_gives_way_to_this_one(project, monkeypatch):
    main = repository_in(project, "shop", {"src/shop.py": "", "plugin/tax.py": ""})
    git(main, "worktree", "add", "-q", ".worktrees/fix")
    fix, site = folder_in(main, ".worktrees/fix").folder, folder_in(main, ".venv/site-packages")
    site.write("tax-1.dist-info/METADATA", "Name: tax")
    origin = f'{{"url": "{(main.folder / "plugin").as_uri()}", "dir_info": {{"editable": true}}}}'
    site.write("tax-1.dist-info/direct_url.json", origin)
    monkeypatch.setattr(sys, "path", [*sys.path, str(site.folder), str(main.folder / "src")])

    found = import_paths.restored(None, Placement(main.folder, main.folder, fix, is_foreign=False))

    assert found == [fix / "src", fix / "plugin"]
