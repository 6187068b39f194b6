"""Words, and the kinds that they belong to.

A kind lets what was learnt of one word serve for its fellows, and lets a rule ask for a term of art. Phrases do not
belong here: to teach the linter a new turn of phrase, add sentences to `training/`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_KINDS = {
    # The subject
    "PRIOR": "prior hyperprior priori",
    "POSTERIOR": "posterior credible credibility cri hci hdi hpd hpdi bayesian bayes",
    "SAMPLER": "mcmc hmc nuts gibbs metropolis carlo sampler draws",
    "SOFTWARE": "stan rstan cmdstan cmdstanr pystan rstanarm pymc brms brm jags rjags winbugs openbugs "
    "nimble bambi numpyro turing emcee inla jasp package software library",
    "FREQUENTIST": "frequentist classical bootstrap mle reml ols wald ttest pvalue lm glm lmer glmer lme "
    "statsmodels confint clopper wilson kaplan anova gee jackknife leastsquares maximumlikelihood",
    "MODEL": "model likelihood specification assumption distribution family structure mechanism process law "
    "form hypothesis theory regression fit",
    "FAMILY": "normal gaussian poisson binomial gamma beta cauchy exponential uniform lognormal weibull "
    "student bernoulli dirichlet linear quadratic logistic spline hierarchical mixture",
    "DIAGNOSTIC": "rhat gelman psrf ess neff diverge divergence divergent trace traceplot caterpillar mixing mix "
    "converge convergence chain treedepth bfmi geweke heidelberger raftery autocorrelation mcse "
    "diagnostic warning burnin warmup stationary",
    "SCORE": "waic dic loo looic loocv elpd lppd lpml crossvalidation deviance",
    "COMPARISON": "bic aic bf bayesfactor comparison compare stacking candidate rival competitor contender",
    "WINS": "win won winner beat outperform favour prefer best better superior top ahead rank lowest edge "
    "highest smallest preferable choose chose chosen select",
    "ERROR": "se dse standarderror uncertainty ± noise indistinguishable",
    "INTERVAL": "interval band range limit bound region ribbon envelope bracket ci",
    "CONFIDENCE": "confidence conf",
    "CHANCE": "probability chance odds risk pr pd pip mass",
    "CENTRE": "mean average total sum overall median expected",
    "SHARE": "proportion prevalence fraction percentage share frequency incidence",
    "PARAMETER": "parameter coefficient slope intercept rate mu theta lambda α β θ μ λ effect",
    "PREDICTIVE": "predictive replicate replicated yrep ppc ppp",
    "CASE": "next new future individual single tomorrow tonight upcoming another any each every particular",
    "DATA": "data observed empirical sample observation dataset",
    "FEATURE": "maximum minimum largest skew skewness tail extreme outlier quantile dispersion spread "
    "variance shape heldout holdout unseen calibration longest pattern",
    "SIMULATED": "simulate simulation synthetic fake artificial toy generate",
    "METHOD": "transform transformation standardise normalise rescale regularise regularisation shrinkage pooling "
    "impute imputation iteration algorithm accuracy prediction residual overfit collinearity multicollinearity",
    "DESIGN": "observational randomise randomisation randomly random assign allocate experiment trial cohort "
    "survey registry retrospective volunteer placebo instrumental discontinuity propensity experimental "
    "nonexperimental nonrandomised unrandomised",
    # What is said of it
    "VAGUE": "default vague diffuse noninformative uninformative uninformed weakly minimally flat wide broad "
    "loose weak objective generic automatic automatically conventional usual preset stock neutral bland "
    "agnostic customary standard ignorance ignorant indifferent noncommittal boilerplate vanilla unspecific "
    "permissive",
    "TRUE": "true truth truly correct right real really reality actual actually genuine genuinely nature "
    "underlying correctness literally exactly fact indeed govern obey",
    "GOOD": "good well valid adequate appropriate suitable sound accurate realistic justified trustworthy "
    "reasonable fine excellent faithful sensible solid satisfactory perfect great nicely reliable apt "
    "adequacy validity validate trust acceptable correctly appropriately perfectly faithfully accurately "
    "adequately properly realism suitability soundness",
    "AGREES": "match agree reproduce recover equal identical coincide same close similar capture mirror suit "
    "describe represent reflect closely mimic resemble align agreement consistent",
    "SHOWS": "show find found conclusion prove proof confirm demonstrate indicate suggest imply conclude "
    "establish verify vindicate reveal evidence certify attest testify guarantee settle reassure corroborate "
    "substantiate",
    "CAUSES": "cause causal causally lead led drive drove driven driver responsible prevent protect trigger "
    "induce produce due thanks attributable blame attribute ascribe owing consequence culprit provoke",
    "CHANGES": "raise lower reduce increase decrease improve boost worsen harm shorten lengthen prolong "
    "enhance damage impair lift cut save kill cure affect influence help hurt slow speed promote deter "
    "suppress curb erode make destroy wreck ruin weaken strengthen shrink elevate depress accelerate delay "
    "relieve alleviate aggravate undermine eliminate stimulate foster hinder inhibit double halve heal avert "
    "curtail slash dampen deplete degrade disrupt hamper impede stifle spur bolster amplify diminish "
    "mitigate exacerbate discourage",
    "LINKED": "associated association correlate correlation correlational linked tend accompany related",
    "PAST": "exceed above below over under beyond surpass clear pass reach cross short < > ≤ ≥ beneath",
    "SPANS": "exclude include contain cover overlap span straddle outside inside within between",
    "CUTOFF": "threshold cutoff bar criterion benchmark rule rope",
    "VERDICT": "significant significance significantly insignificant nonsignificant reject accept declare "
    "deem flag classify",
    "ACT": "ship launch rollout deploy adopt approve recall stop halt terminate discontinue switch replace buy sell "
    "invest hire fund cancel drop remove discard retain keep release implement proceed abandon act action "
    "recommend advise decide decision should must ought",
    "COST": "cost costly loss utility breakeven payoff tradeoff expensive cheap stake outweigh penalty",
    "OWNER": "board committee manager director owner client council agency officer sponsor regulator "
    "protocol prespecified preregistered regulation statute mandate guideline contract policy",
    "TROUBLE": "problem concern worry trouble issue poor poorly bad badly unreliable caution suspect fail "
    "flaw",
    "LIMIT": "limitation caveat shortcoming drawback weakness generalise extrapolate ignore omit neglect "
    "unmeasured confound confounder bias unrealistic simplification",
    "VARIED": "sensitivity sensitive insensitive robust robustness refit rerun alternative different wider "
    "narrower tighter sceptical vary",
    "EXTREME": "zero sure certain certainly certainty nil unity hundred impossible",
    "CHECK": "check test assess evaluate examine inspect validation verification",
    "SCATTER": "scatter variation variability fluctuation randomness",
    "TIME": "day week month year season night morning evening weekend monday tuesday wednesday thursday "
    "friday saturday sunday summer autumn winter",
    "MORE": "more less fewer higher greater larger smaller longer shorter faster slower worse extra "
    "additional",
    "MOVE": "rise rose risen fall fell fallen gain decline grow grew climb dip jump reduction improvement",
    "MONEY": "$ £ € dollar euro pound price profit revenue",
    "USES": "use used using employ apply put place specify pick take took taken",
    "VERY": "very quite fairly extremely highly essentially virtually nearly almost completely entirely",
    "SURELY": "surely clearly obviously evidently definitely undoubtedly plainly conclusively definitively",
    # Stance
    "NOT": "not no never cannot neither nor nothing none nobody hardly without rather instead unlike",
    "HENCE": "so therefore thus hence consequently accordingly → ⇒",
    "BECAUSE": "because since given",
    "BUT": "but although though however yet whereas while",
    "IF": "if when whether unless suppose assuming imagine",
    "MAY": "may might could would perhaps possibly plausibly hypothesise speculate often sometimes",
    "WILL": "will shall",
    "MISTAKE": "mistake mistaken mistakenly wrong wrongly incorrect incorrectly misleading tempting fallacy "
    "misconception misread misinterpret pitfall erroneous beware overstate blunder",
    "OTHERS": "reviewer referee author colleague critic claim wrote said argue previous earlier published "
    "literature al textbook",
    "YOU": "you your",
    "WE": "we i our my us",
}
CLAUSE_ENDS = frozenset({",", ";", ":", "HENCE", "BUT", "BECAUSE"})
# Terms of art that are typed in several ways, each to be read as one word.
_TERMS = {
    "rhat": r"r[-_ .]?hat|r̂",
    "ess": r"effective sample size|ess_\w+|n[._]eff",
    "traceplot": r"(?:trace|t?rank|energy)[- ]plot",
    "rollout": r"roll(?:s|ed|ing)?[- ]out",
    "loo": r"leave[- ]one[- ]out",
    "crossvalidation": r"cross[- ]?validat\w+",
    "bayesfactor": r"bayes factor|marginal likelihood",
    "standarderror": r"standard error|s\.e\.|se_diff",
    "pvalue": r"(?<!bayesian )(?<!predictive )p[- ]value",
    "standarddeviation": r"standard deviation|sd",
    "ttest": r"t[-. ]test|chi[- ]squared? test",
    "leastsquares": r"least[- ]squares",
    "maximumlikelihood": r"maximum[- ]likelihood",
    "imply": r"(?<=this |that )means|(?<=which )means|(?<=not |n't )mean|meaning",
    "some": r"(?:a|for|in|of) certain",
    "pr": r"p(?= ?\([^()]*[<>≤≥])",
    "thinning": r"thinning interval",
    "significant": r"statistically (?:meaningful|credible|relevant)",
    "outperform": r"out-perform(?:ed)?",
    "looic": r"loo-ic",
    "chance": r"(?<=the )likelihood(?= of (?!the data|observ|the param))",
    "cause": r"result(?:s|ed)? in(?= (?:an?|higher|lower|more|less|fewer)\b)",
    "often": r"usually",
    "confidence": r"confiden(?:t|tial)(?= interval)",
    "digit": r"significant (?:digit|figure)",
    "remember": r"recall(?= that| from|,)",
    "nonpayment": r"(?:(?<=probability of )|(?<=risk of )|(?<=loan ))default|default(?= (?:rate|risk|probab))",
    "before": r"prior to\b|prior(?=_[a-z])",
    "not": r"(?:ca|wo|do|does|did|is|are|was|were|has|have|[cw]ould|should)n't",
}
_TOKEN = re.compile(
    "|".join(f"(?P<{word}>{spelling})s?(?![a-z])" for word, spelling in _TERMS.items())
    + r"|(?P<number>\d[\d,]*\d(?:\.\d+)?|\d?\.\d+|\d)(?P<share> ?%| per ?cent)?"
    + r"|(?:non|un|pre|cut|break|trade|burn|warm|held|hold|re)-[a-z]+|[^\W\d_]+|[,;:?\"(=~<>≤≥±→⇒$£€]"
)
_IN_A_FORMULA = re.compile(
    r"(?<=[\^_/])|(?<=\^-)|(?<=[\W_][a-oq-z]=)|(?<=[\W_][a-oq-z] = )|\d(?: ?[-+/*\]|]|\) ?=|\()"
)
_EXTREMES = ("0", "1", "0%", "100%")
_ENDING = re.compile(
    r"(?<=...)(?:i?(?<![cp]e)ed|i?es|(?:(?<![aeou])y)?ings?|(?<![su])(?<!bia)s|e|(?<![aeou])y)$"
)


class Token(NamedTuple):
    """`kind` is empty for a word of no kind. `start` and `end` are its place in the text."""

    word: str
    stem: str
    kind: str
    start: int
    end: int


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word.replace("-", "").replace("iz", "is").replace("vor", "vour"))
    return stem[:-1] if stem[3:] and stem[-1] == stem[-2] else stem


_KIND_OF = {_stem(word): kind for kind, words in _KINDS.items() for word in words.split()}


def _shortened(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}


# A long term of art is far from any other word, so a slip of one letter still leaves it plain.
_MEANT = {
    slip: word
    for word in ("significant", "confidence", "posterior", "convergence", "informative", "probability")
    for slip in _shortened(word)
}


@lru_cache(maxsize=50_000)
def _spelt(word: str) -> str:
    slips = _shortened(word) & _MEANT.keys() if 7 < len(word) < 13 and _stem(word) not in _KIND_OF else ()
    return _MEANT[min(slips)] if slips else word


def tokens(words: str) -> list[Token]:
    """The words, numbers and telling marks of a lower-case text."""
    found = []
    for match in _TOKEN.finditer(words):
        if match["number"]:
            word = (
                "#"
                if _IN_A_FORMULA.match(words, match.start())
                else _shape(match["number"], bool(match["share"]))
            )
            found.append(Token(word, word, "EXTREME" if word in _EXTREMES else "NUMBER", *match.span()))
        else:
            stem = _stem(word := match.lastgroup or _spelt(match[0]))
            found.append(Token(word, stem, _KIND_OF.get(stem, ""), *match.span()))
    return found


def _shape(figure: str, is_share: bool) -> str:
    """Only the ends of the probability scale keep their value."""
    value = float(figure.replace(",", ""))
    if (plain := f"{value:.12g}{'%' * is_share}") in _EXTREMES:
        return plain
    return "#%" if is_share else "0.#" if value < 1 else "#"
