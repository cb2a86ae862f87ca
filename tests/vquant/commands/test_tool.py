from click.testing import CliRunner

from vquant.cli import main


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    out = str(tmp_path / "file/out")
    result = CliRunner().invoke(main, ["tool", "get_quote", "--args", '{"symbol": "NVDA"}', "--out", out])
    assert result.exit_code == 1 and out in result.stderr
