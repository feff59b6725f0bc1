import numpy as np
import pytest

from betahat.design.event import Classes, choose_event
from betahat.errors import DataError


@pytest.mark.parametrize(
    "pair",
    [
        "1/0",
        "1.0/0.0",
        "TRUE/FALSE",
        "Yes/NO",
        "sí/no",
        "SI/No",
        "y/n",
        "S/N",
        "t/f",
        "V/F",
        "Verdadero/falso",
    ],
)
def test_the_affirmative_is_the_event_in_either_order(pair):
    labels = pair.split("/")
    assert choose_event(labels, None, "y") == choose_event(labels[::-1], None, "y") == Classes(*labels)


def test_spellings_are_one_class():
    classes = choose_event(["SÍ", "no", " No", "sí", "Sí ", "NO", "si", " "], None, "compró")
    assert classes == Classes("Sí", "no")
    np.testing.assert_array_equal(classes.code(["si", " NO ", "quizá", ""]), [1, 0, np.nan, np.nan])


@pytest.mark.parametrize(
    ("labels", "event", "expected"),
    [
        *((("1", "2"), two, "2") for two in (2, 2.0, "2", "2.0", np.int8(2), np.float32(2))),
        *((("FALSE", "TRUE"), false, "FALSE") for false in (False, np.False_, 0, "false")),
        (("0", "1"), False, "0"),
        (("1e+05", "3"), 100_000, "1e+05"),
        (("control", "Cáncer"), "cancer", "Cáncer"),
    ],
)
def test_the_users_event(labels, event, expected):
    assert choose_event(labels, event, "y").event == expected


@pytest.mark.parametrize(
    ("labels", "event", "message"),
    [
        ((), None, "no values"),
        (("Sí", "si"), None, 'only one class, "Sí"'),
        (("a", "b", "c"), "a", 'I(y == "a")'),
        (("1", "2"), None, '"1" and "2", and either could be the event. Say which with event='),
        (("m", "f"), None, "--event"),
        (("caso", "control"), "casos", 'Did you mean "caso"?'),
    ],
)
def test_errors(labels, event, message):
    with pytest.raises(DataError) as error:
        choose_event(labels, event, "y")
    assert message in str(error.value)
    assert "«y»" in error.value.text("es")


def test_a_single_class_passes_only_if_recognisable():
    assert choose_event(["0"], None, "y", allow_single=True) == Classes("1", "0")
    assert choose_event(["No"], "si", "y", allow_single=True) == Classes("sí", "No")
    with pytest.raises(DataError, match="only one class"):
        choose_event(["caso"], None, "y", allow_single=True)


def test_booleans_and_zero_or_one_stand_for_each_other():
    assert list(Classes("1", "0").code(["FALSE", "TRUE"])) == [0, 1]
    assert list(Classes("FALSE", "TRUE").code(["0", "1"])) == [1, 0]
