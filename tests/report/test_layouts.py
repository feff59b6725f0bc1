import betahat as bh

CARS = bh.datasets.load("cars")
MODEL = bh.logit("y ~ x1 + x2", CARS)


def words(result):
    return " ".join(str(result).split())


def test_results_say_which_rows_they_judge():
    assert "In-sample" in words(MODEL.roc())
    assert "Hold-out" in words(MODEL.roc(CARS))
    assert "Value" in words(bh.roc(observed=[0, 0, 1, 1], predicted=[0.9, 0.6, 0.7, 0.1]))


def test_the_confusion_matrix_labels_both_axes_and_names_the_event():
    text = words(
        bh.confusion(
            observed=["sí", "sí", "sí", "no", "no"], predicted=["sí", "no", "no", "no", "no"]
        ).summary("es", ",")
    )
    assert "Evento: sí" in text
    assert "Observado no sí no 2 0 sí 2 1" in text
    assert "Predicho" in text
    assert "Sensibilidad 0,3333" in text


def test_hosmer_lemeshow_shows_its_groups_and_notices():
    text = words(MODEL.hosmer_lemeshow())
    assert all(part in text for part in ("7.3153", "0.503", "Obs. Exp.", "rough guide"))


def test_a_comparison_says_whether_it_is_paired():
    other = bh.logit("y ~ x2", CARS).roc()
    assert "paired" in words(bh.compare_roc(MODEL.roc(), other))
    assert "Degrees of freedom" in words(bh.compare_roc(MODEL.roc(), other, paired=False))
