from swecore.validation.gate import regressions

RECORDED = {"ball": {"lesion": 5.0, "speed": 2.0, "holes": 10.0, "wrong": None}}


def changed(**errors):
    return regressions({"ball": RECORDED["ball"] | errors}, RECORDED)


def test_small_rises_and_any_falls_pass():
    assert changed(lesion=6.0, speed=0.1, wrong=3.0) == []


def test_a_worse_error_a_lost_lesion_and_an_unrecorded_case_fail():
    assert changed(speed=3.0) == ["ball: speed was 2.0%, and is 3.0%"]
    assert changed(lesion=None) == ["ball: lesion was 5.0%, and is lost"]
    assert regressions(RECORDED, {}) == ["ball: no errors are recorded"]
