"""The sampled estimate of a chance."""

from inline import AT_FULL_SIZE, answered

BET = """
    state result: 0..6 = 0
    action bet(on: 1..6) when result == 0:
        roll face: 1..6
        result = 6 if face == on else 1
    rule lucky: win when result == 6
"""


def test_the_estimate_is_labelled_and_does_not_see_the_dice_beforehand():
    answer = answered(BET, "chance won", AT_FULL_SIZE, scale=0.001)
    assert answer.answer == "unknown"
    assert answer.estimate.low < 1 / 6 < answer.estimate.high < 0.25
    assert "fresh dice" in answer.estimate.policy
