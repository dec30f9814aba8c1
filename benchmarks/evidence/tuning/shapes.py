"""Bugs of shapes and columns, in NumPy and pandas."""

from benchmarks.evidence.cases import Case

CASES = {
    "alpha_channel": Case(
        {
            "one picture has four channels": "could not be broadcast & 24,24,4",
            "which one": "decode_image & floorplan.png",
        },
        "decode_image & floorplan.png",
        ["listing_photos", "decode_image"],
        "(5, 24, 24, 3)",
    ),
    "absent_status": Case(
        {
            "the column sought": "KeyError & failed",
            "the night that has only other outcomes": "nightly_results & 2031-03-05 & passed & skipped",
        },
        "nightly_results & 2031-03-05",
        ["nightly_results"],
        "[2, 2, 0, 2, 2]",
    ),
    "few_candidates": Case(
        {
            "five were sought among three": "kth(=5) out of bounds (3)",
            "the user who may read so few": "readable_rows & leo@partner.example & rows:[6,17,31]",
        },
        "readable_rows & role:guest",
        ["readable_rows", "embed_question"],
        "[5, 3, 5]",
    ),
    "misaligned_labels": Case(
        {
            "a grade is missing": "Cannot convert non-finite values",
            "the model gave all four": "comment-grader & 5, 1, 4, 2",
            "rows with no comment were dropped": "survey_answers & R-71 & comment:None"
            " | IntCastingNaNError & R-70 & R-72 & R-75",
        },
        "comment-grader",
        ["survey_answers"],
        "{1: 1, 2: 1, 4: 1, 5: 1}",
    ),
    "tied_quantiles": Case(
        {
            "two edges are the same": "Bin edges must be unique",
            "most of the counts are zero": "0, 0, 14, 0, 0, 0, 220",
            "the plan that they are of": "monthly_calls & hobby",
        },
        "monthly_calls & hobby",
        ["monthly_calls"],
    ),
}
