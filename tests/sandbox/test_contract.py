import io
import socket

import pytest
from PIL import Image

from sandbox import style


def picture(figure):
    return Image.open(io.BytesIO(figure.data))


def test_print_stderr_and_c_output_are_captured_in_order(succeed):
    reply = succeed("""
        import ctypes, os, subprocess, sys
        print('print é')
        print('stderr', file=sys.stderr)
        os.write(1, b'VQ01 raw \\xff\\n')
        subprocess.run(['echo', 'child'])
        ctypes.CDLL(None).printf(b'from C')
        def main(): return 1
    """)
    assert reply.output == "print é\nstderr\nVQ01 raw \ufffd\nchild\nfrom C"
    assert reply.result == 1


def test_reading_standard_input_does_not_eat_the_channel(run):
    assert "EOFError" in run("input()").error


@pytest.mark.parametrize(
    "ending",
    ["", "main()", "result = main()", "if __name__ == '__main__':\n    main()", "import sys; sys.exit(main())"],
)
def test_main_is_called_once_however_the_script_ends(succeed, ending):
    reply = succeed(f"def main():\n    print('called')\n    return {{'x': 1}}\n{ending}")
    assert (reply.output, reply.result) == ("called\n", {"x": 1})


def test_an_asynchronous_main_is_awaited(succeed):
    assert succeed("async def main(): return 7").result == 7


def test_context_variables_override_the_ready_names(succeed):
    assert succeed("def main(): return [np, rate, context['rate']]", {"np": 1, "rate": 0.05}).result == [1, 0.05, 0.05]


def test_a_failure_gives_the_users_own_lines_and_the_output_so_far(run):
    reply = run("print('before')\ndef main():\n    return pd.DataFrame()['close']")
    assert reply.output == "before\n"
    assert "line 3, in main\n    return pd.DataFrame()['close']" in reply.error
    assert reply.error.endswith("KeyError: 'close'")
    assert ".py" not in reply.error


def test_a_syntax_error_names_its_line(run):
    error = run("x = 1\ny = (").error
    assert error.startswith('File "<your code>", line 2')
    assert "SyntaxError" in error


@pytest.mark.parametrize(("status", "success"), [("", True), ("0", True), ("2", False), ("'no data'", False)])
def test_only_a_non_zero_exit_is_a_failure(run, status, success):
    reply = run(f"import sys; sys.exit({status})")
    assert reply.success is success
    assert success or f"sys.exit({status})" in reply.error


def test_a_warning_is_not_a_failure(succeed):
    assert "UserWarning: careful" in succeed("import warnings; warnings.warn('careful')").output


def test_a_network_attempt_points_to_market(run_at_each_level):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        for attempt in (f"pd.read_csv('http://127.0.0.1:{port}/')", "import socket; socket.socket()"):
            assert "no network. Fetch data with market." in run_at_each_level(attempt).error


def test_a_pool_of_processes_works_in_namespaces(sandboxes):
    code = (
        "from multiprocessing import Pool\ndef square(x): return x * x\ndef main(): return Pool(2).map(square, [2, 3])"
    )
    assert sandboxes("namespaces").submit({"code": code, "context": {}}, 60).result == [4, 9]


def test_a_forked_child_does_not_answer_for_the_job(succeed):
    assert succeed("import os\nchild = os.fork()\nif child: os.wait()\ndef main(): return child > 0").result is True


def test_each_figure_is_a_cropped_150_dpi_png_in_the_house_style(succeed):
    reply = succeed("""
        plt.figure(figsize=(8, 4)).add_axes([0.4, 0.4, 0.25, 0.25]).bar([0], [1])
        plt.axis('off')
        plt.figure().suptitle('Second')
    """)
    first = picture(reply.figures[0])
    assert [(figure.name, figure.caption) for figure in reply.figures] == [
        ("figure-1.png", ""),
        ("figure-2.png", "Second"),
    ]
    assert first.info["dpi"] == pytest.approx((150, 150), abs=0.1)
    assert first.size == pytest.approx((2.2 * 150, 1.2 * 150), abs=1)  # The axes, and a tenth of an inch around them.
    assert "#{:02x}{:02x}{:02x}".format(*first.getpixel((165, 90))[:3]) == style.PALETTE[0]


@pytest.mark.parametrize(
    ("code", "captions"),
    [
        ("plt.title('A'); plt.show(); plt.title('B'); plt.show()", ["A", "B"]),
        ("plt.title('A'); plt.show(); plt.close('all')", ["A"]),
        ("plt.title('A'); plt.savefig('a.png'); plt.savefig('a.svg'); plt.show(); plt.close()", ["A"]),
        ("ax = plt.gca(); plt.show(); ax.set_title('Late')", ["Late"]),
        ("ax = plt.gca()\nfor t in 'AB': ax.clear(); ax.plot([1]); ax.set_title(t); plt.show()", ["A", "B"]),
        ("plt.title('Draft'); plt.close(); plt.figure()", []),
        ("def main():\n    f = matplotlib.figure.Figure(); f.suptitle('A'); return f", ["A"]),
    ],
)
def test_no_figure_is_lost_or_repeated(succeed, code, captions):
    assert [figure.caption for figure in succeed(code).figures] == captions


@pytest.mark.parametrize(
    "drawing",
    [
        "pd.Series([1e9, 2e9], pd.date_range('2024-01-01', periods=2)).plot(title='A').legend(loc=(1.1, 1.1))",
        "plt.colorbar(plt.imshow([[1, 2]])); plt.suptitle('A'); plt.annotate('far', (0, 0), (3, 2))",
        "plt.pie([1, 2], labels=['a long label', 'b']); plt.table([['x', 'y']])",
    ],
)
def test_the_crop_is_the_same_as_matplotlibs_own(succeed, drawing):
    reply = succeed(f"{drawing}\nplt.savefig('own.png', dpi=150, bbox_inches='tight')")
    assert picture(reply.figures[0]).size == pytest.approx(picture(reply.files[0]).size, abs=1)


def test_saving_after_showing_writes_the_figure_that_was_shown(succeed):
    reply = succeed("plt.bar([0], [1]); plt.show(); plt.savefig('late.png')")
    assert picture(reply.files[0]).size == picture(reply.figures[0]).size
    assert len(reply.figures) == 1


def test_dollar_amounts_in_a_title_are_not_read_as_maths(succeed):
    titles = ["From $3bn to $7bn", r"From \$3bn to \$7bn", "$5 (10% up) to $6 #1", r"$\sigma$", r"\$\sigma\$"]
    reply = succeed("for title in titles: plt.figure().text(0, 0, title)", {"titles": titles})
    plain, escaped, _, sigma, spelt_out = (picture(figure) for figure in reply.figures)
    assert plain.tobytes() == escaped.tobytes()
    assert sigma.width < spelt_out.width / 2


def test_too_many_figures_are_refused(run):
    assert "too many figures" in run("for _ in range(21): plt.figure().text(0, 0, 'x')").error


def test_files_in_the_working_folder_are_offered(succeed):
    reply = succeed("""
        import os, shutil, tempfile
        os.mkdir('out')
        open('out/a.csv', 'w').write('x,y')
        shutil.copy2('out/a.csv', 'b.bin')
        open('.hidden', 'w')
        tempfile.mkstemp()
    """)
    assert [(file.name, file.media_type, file.data) for file in reply.files] == [
        ("b.bin", "application/octet-stream", b"x,y"),
        ("out_a.csv", "text/csv", b"x,y"),
    ]


def test_each_plotly_figure_becomes_one_html_file(succeed):
    pytest.importorskip("plotly")
    reply = succeed("""
        def chart(title): return go.Figure(go.Bar(y=[1]), {'title': title})
        chart('Shown').show()
        kept = chart('Kept')
        written = chart('Written')
        written.write_html('mine.html')
        def main(): return chart('Returned')
    """)
    assert [file.name for file in reply.files] == ["kept.html", "mine.html", "returned.html", "shown.html"]
    assert b'"text":"Kept"' in reply.files[0].data
    assert b"<script src=" not in reply.files[0].data[:2000]


def test_quant_is_there_by_name_and_by_import(succeed):
    reply = succeed("""
        by_name = quant.black_scholes
        from quant import black_scholes
        def main(): return by_name is black_scholes and black_scholes('call', 100, 100, 1, 0.05, 0.2)['price']
    """)
    assert reply.result == pytest.approx(10.4506, abs=1e-4)
