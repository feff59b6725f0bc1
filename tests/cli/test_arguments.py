"""Help, and what users get wrong."""

import shlex

import pytest

import betahat as bh
from betahat.cli.options import COMMANDS, OPTIONS


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("logti births.csv low~age", 'Did you mean "logit"?'),
        ("logit births.csv low~age --stesp", 'Did you mean "--steps"?'),
        ("logit births.csv low~age --family poisson", "does not apply to betahat logit"),
        ("logit births.csv low~age --save", "--save FILE"),
        ("logit births.csv low~age --json=1", "takes no value"),
        ("logit births.csv low~age --tol small", '"small"'),
        ("logit births.csv low~age --groups 2.5", "whole number"),
        ("logit births.csv low~age --groups 0", "groups"),
        ("logit births.csv low~age --level 95", "between 0 and 1"),
        ("logit births.csv low~race --ref white", "--ref race=white"),
        ("logit births.csv low~age --per agee=10", 'Did you mean "age"?'),
        ("logit births.csv low~age --lang fr", "en, es"),
        ("logit births.csv low~agee --lang es", "«age»"),
        ("logit births.csv", "betahat logit FILE FORMULA"),
        ("logit 'low ~ age' births.csv", 'betahat logit births.csv "low ~ age"'),
        ("logit births.csv low /home/ana age + lwt - 1", 'births.csv "low ~ age + lwt - 1"'),
        ("logit births.csv low~age + lwt", 'births.csv "low~age + lwt"'),
        ("logit births.csv births.csv low~age", "pattern such as *.csv"),
        ("logit birth.csv low~age", 'Did you mean "births.csv"?'),
        ("logit - low~age --test -", "only once"),
        ("logit births.csv low~age --save -", "name of a file"),
        ("predict births.csv m.json", "betahat predict m.json births.csv"),
        ("predict births.csv births.csv", "not a betahat model"),
        ("lm '' bwt~age", "FILE is empty"),
        ("lm births.csv bwt~age --save ''", "--save is empty"),
        ("example car", 'Did you mean "cars"?'),
    ],
)
def test_bad_input_exits_2_with_the_mend(line, words, run, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ana")
    code, out, err = run(*shlex.split(line))
    assert (code, out) == (2, "") and words in err


def test_two_dashes_end_the_options(run, births):
    births.rename("-b.csv")
    assert run("lm", "--json", "--", "-b.csv", "bwt ~ age").json["statistics"]["nobs"] == 189


@pytest.mark.parametrize(("lang", "start"), [("en", "Usage: betahat"), ("es", "Uso: betahat")])
def test_every_option_has_help_in_both_languages(lang, start, run):
    results = [run(*command, "--help", "--lang", lang) for command in [(), *zip(COMMANDS)]]
    assert all(code == 0 and out.startswith(start) for code, out, _ in results)
    assert not [flag for flag in OPTIONS if not any(flag in result.out for result in results)]


def test_version(run):
    assert run("--version") == (0, f"betahat {bh.__version__}\n", "")


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(*arguments, **keywords):
        raise KeyboardInterrupt

    monkeypatch.setattr("betahat.api.lm", interrupt)
    assert run("example", "matrix") == (130, "", "")
