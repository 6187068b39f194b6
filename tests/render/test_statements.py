"""What the report decides to say, from typed records and never from labels."""

import re
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import bayesreport as br
from bayesreport.errors import ModelError
from bayesreport.render import render_html
from bayesreport.render.environment import templates_in
from bayesreport.render.figures import plan
from bayesreport.render.statements import answers, captions, leads
from bayesreport.render.statements.base import Brief, Lead, Statement
from bayesreport.render.statements.conclusion import PageOneNote
from bayesreport.sections.evident import chosen_asks


def page_one(result):
    html = render_html(result, figures={}).partition('id="conclusion"')[2].partition("<section")[0]
    return " ".join(re.sub(r"<[^>]*>", "", html).split())


@pytest.fixture(scope="module")
def shares():
    rng = np.random.default_rng(1)
    x = rng.normal(size=60)
    mean = 1 / (1 + np.exp(-x / 2))
    data = pd.DataFrame({"x": x, "cover": rng.beta(10 * mean, 10 * (1 - mean))})
    return br.Analysis(
        data=data,
        model=br.Regression("cover ~ x; phi ~ x", family="beta"),
        asks=[br.Estimate("x"), br.Estimate("phi ~ x")],
    ).run()


@pytest.fixture(scope="module")
def wave():
    x = np.linspace(0, 6.5, 60)
    data = pd.DataFrame(
        {"x": x, "y": 5 * np.sin(x * np.pi / 4) + np.random.default_rng(2).normal(size=60) / 2}
    )
    return br.Analysis(data=data, model=br.Regression("y ~ s(x)"))


def descendants(kind):
    return [one for child in kind.__subclasses__() for one in (child, *descendants(child))]


def test_every_case_of_every_statement_has_its_macro():
    wanted = {
        (kind.template, case)
        for kind in descendants(Statement)
        for case in get_args(get_type_hints(kind)["case"])
    }
    with templates_in(None) as environment:
        missing = [one for one in wanted if not hasattr(environment.get_template(one[0]).module, one[1])]
    assert wanted and not missing


def test_the_odds_of_a_proportion_are_not_those_of_an_event(shares):
    text = page_one(shares)
    assert "The odds of the mean cover are" in text
    assert "probability" not in text


def test_an_effect_on_the_noise_follows_and_is_worded_as_such(shares):
    found = [(one.estimates[0].kind, one.estimates[0].submodel) for one in shares.summaries.answers]
    assert found == [("proportion odds ratio", None), ("ratio", "phi")]
    assert page_one(shares).count("how widely outcomes scatter") == 1
    scales = {one.parameter: one.centre.scale for one in shares.summaries.parameters}
    assert (scales["Intercept"], scales["phi ~ Intercept"]) == ("proportion", "plain")


def test_a_weakly_known_parameter_is_found_by_name(shares):
    scaling = tuple(
        replace(one, label="anything", diagnosis="weak data" if one.parameter == "x" else "data")
        for one in shares.sensitivity.power_scaling
    )
    result = replace(shares, sensitivity=replace(shares.sensitivity, power_scaling=scaling))
    first, second = (answers.sway(result, one) for one in result.summaries.answers)
    assert (first.case, second) == ("weak_data", None)


def test_a_kind_of_outcome_can_lead_in_place_of_an_answer(shares, monkeypatch):
    own = Lead(
        Brief.of(PageOneNote("see_doubt")),
        "band",
        PageOneNote("see_doubt"),
        True,
        replaces=shares.summaries.answers[:1],
    )
    monkeypatch.setattr(leads, "_KINDS", (lambda _: own,))
    text = page_one(shares)
    assert text.index("A flaw in the model") < text.lower().index("the precision of cover")
    assert "The odds of the mean" not in text
    assert captions.lead_figure(shares) == "band"


def test_a_smooth_leads_with_its_curve(wave):
    result = wave.run()
    curve = result.summaries.answers[0]
    for one in curve.predictions:
        truth = 5 * np.sin(one.settings[0].value.value * np.pi / 4)
        assert one.expected.centre.value == pytest.approx(truth, abs=4 * one.expected.sd.value)
    assert re.search(r"a high of .* where x is 2 to a low of .* where x is 6\.", page_one(result))
    assert plan(result)[captions.lead_figure(result)].alt.startswith("Fitted y against x")
    assert not any(estimate.parameter for one in result.summaries.answers for estimate in one.estimates)


def test_asking_for_a_smooth_gives_its_curve_and_takes_no_threshold(wave):
    fit = wave.model.fit(wave.data, seed=1)

    def chosen(ask):
        return chosen_asks(br.Analysis(data=wave.data, model=wave.model, asks=[ask]), fit)

    assert [ask.at for ask in chosen(br.Estimate("s(x)"))] == [{"x": [0, 1, 2, 3, 4, 5, 6]}]
    with pytest.raises(ModelError, match="is a curve"):
        chosen(br.Estimate("s(x)", above=0))


def test_a_smooth_for_each_level_gets_a_curve_for_each(wave):
    data = wave.data.assign(arm=["a", "b"] * 30)
    analysis = br.Analysis(data=data, model=br.Regression("y ~ s(x) * arm"))
    asks = chosen_asks(analysis, analysis.model.fit(data, seed=1))
    assert [ask.at["arm"] for ask in asks if isinstance(ask, br.Predict)] == ["a", "b"]
