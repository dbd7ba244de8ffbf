def test_questions_are_scored_on_the_router_alone(whyset):
    (trial,) = whyset("eval", "--kind", "question", "--topic", "scenario", "--json").json["trials"]
    assert (trial["model"], trial["total"]["right"]) == ("no model", trial["total"]["cases"])
