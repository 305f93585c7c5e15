"""`auto`: one scorer blended from several algorithms and alphas.

The blend's logit for text t and label l is linear in a few numbers, so softmax regression can fit them:

    logit[t,l] = ( sum over candidates c and groups g of  share[c,g] * sums[c,g,t,l]
                 + sum over patterns p of  pattern[p,l] * (pull[p,0] + sum over g of pull[p,1+g] * masses[t,g])
                 + offset[l] ) / length[t]

A *pattern* is a number for each label, such as the logarithm of its size. A *pull* toward it moves the labels' biases
or their weights. Each product above is one *term* of the regression, and all of it folds into one linear scorer.
"""

from dataclasses import replace

import numpy as np

from howdah.arrays import Array
from howdah.learning.features import group_count
from howdah.learning.score.experience import NOTHING, Experience
from howdah.learning.score.recipe import WORD_SHARE, Part, Recipe, share_unit
from howdah.learning.tune.calibration import Guess, calibrated
from howdah.learning.tune.softmax_fit import BLOCK_SCORES, Fit, Prior, blocks_of, fit_softmax
from howdah.learning.tune.terms import Terms
from howdah.learning.tune.trials import Candidate, Trials
from howdah.learning.weigh.gaussian import SHRINKAGES
from howdah.learning.weigh.weighted import WeightedTable

PHRASE_SHARE = WORD_SHARE / 2  # n-grams overlap, so they count the same evidence again
LETTER_SHARES, BESIDE_LETTERS = (0.6, 0.6), 0.5  # and what letters leave of the two above
# How far the fit may stray from the defaults. With a few dozen texts, these keep it near them.
SHARE_DEVIATION, OFFSET_DEVIATION = 1.5, 1.0
PULL_DEVIATION, INDEPENDENT_PULL_DEVIATION = 0.1, 2.0
MEANING_SHARE, MEANING_DEVIATION = 0.03, 0.1
LEAST_SHARE = 1 / 20  # of the default. Shares stay positive, so that misleading evidence cannot turn the scores around.

# A blend flatters itself on few texts, so each is then judged by a blend fitted without it.
FEW_TEXTS, FOLDS = 1_500, 5


def blend(trials: Trials, table: WeightedTable, candidates: list[Candidate], past: Experience) -> Recipe:
    """Fits the shares, the pulls and the offsets, and calibrates the result."""
    judged, groups = trials.judged, trials.masses.shape[1]
    patterns, factors = _patterns(table), 1 / judged.evidence.length
    terms, prior = Terms(trials, patterns, np.arange(len(judged))), _prior(candidates, table, trials.has_letters)
    fitted_terms, offset_factors = terms, factors
    if not judged.is_fair:
        fitted_terms, offset_factors = replace(terms, onto=_onto_default(prior)), 0 * factors
    prior = replace(prior, lesson=past.blend, offset_lesson=past.label_offsets)

    def fit(some: Terms, start: Fit | None = None) -> Fit:
        targets, weights, own_factors = (x[some.texts] for x in (judged.targets, judged.weights, offset_factors))
        return fit_softmax(some, targets, prior, own_factors, judged.independent, table.threads, start, weights)

    def score(some: Terms, fit: Fit) -> None:
        for block in blocks_of(some):
            texts = some.texts[block]
            scores[texts] = (
                np.einsum("ctl,c->tl", some[:, block], fit.coefficients) / factors[texts, None] + fit.offsets
            )

    is_large = judged.targets.size > 2 * BLOCK_SCORES  # then a fit to a part saves most steps
    start = fit(fitted_terms.of_texts(np.arange(0, len(judged), 8))) if is_large else None
    whole, scores = fit(fitted_terms, start), np.empty(judged.targets.shape)
    if len(judged) + past.texts < FEW_TEXTS:
        for fold in range(min(FOLDS, len(judged))):
            held_back = np.arange(len(judged)) % FOLDS == fold
            score(terms.of_texts(held_back), fit(fitted_terms.of_texts(~held_back), whole))
    else:
        score(terms, whole)

    ends = len(candidates) * groups, len(whole.coefficients) - len(trials.meanings)
    shares, pulls, meaning = np.split(whole.coefficients, ends)
    by_candidate = zip(candidates, shares.reshape(-1, groups).tolist(), strict=True)
    parts = tuple(Part(*candidate, tuple(own)) for candidate, own in by_candidate)
    offsets = np.einsum("pg,pl->gl", pulls.reshape(len(patterns), 1 + groups), patterns)
    offsets[0] += whole.offsets
    experience = past + Experience(blend=whole.lesson, blend_loss=whole.loss, label_offsets=whole.offset_lesson)
    recipe = calibrated(parts, offsets, scores, judged, Guess(slope=1.0, uncertainty=0.5), experience)
    return replace(recipe, has_letters=trials.has_letters, meaning=tuple(meaning.tolist()))


def without_letters(past: Experience, table: WeightedTable, candidates: list[Candidate]) -> Experience:
    """The lesson on the other terms, where those of the letters are 0."""
    if not past.blend.ndim:
        return past
    of_words = np.arange(group_count(table.features, True)) < table.features.groups
    patterns = len(_patterns(table))
    kept = np.concatenate([np.tile(of_words, len(candidates)), np.tile(np.append(True, of_words), patterns)])
    kept = np.append(kept, np.ones(len(past.blend) - len(kept), bool))
    return replace(past, blend=past.blend[kept][:, np.append(kept, True)])


def without_meaning(past: Experience) -> Experience:
    """Its terms are the last. Familiarity has another scale without it."""
    lesson = (
        np.delete(past.blend[: -len(SHRINKAGES)], np.s_[-len(SHRINKAGES) - 1 : -1], axis=1)
        if past.blend.ndim
        else NOTHING
    )
    return replace(past, blend=lesson, familiarities=NOTHING)


def only_on_scale(
    past: Experience, table: WeightedTable, candidates: list[Candidate], has_letters: bool, kept: float
) -> Experience:
    """With all but the share `kept` of the lessons cut down to what they say about how sharp the default blend is."""
    if not past.blend.ndim:
        return past
    onto = _onto_default(_prior(candidates, table, has_letters))
    curvature = np.einsum("ca,cd,db->ab", onto, past.blend[:, :-1], onto)
    lesson = np.column_stack([curvature, np.einsum("ca,c->a", onto, past.blend[:, -1])])
    return replace(past, blend=kept * past.blend + (1 - kept) * lesson, label_offsets=kept * past.label_offsets)


def _onto_default(prior: Prior) -> Array:
    """The matrix that takes any coefficients to the nearest multiple of the default ones.

    Texts of a few labels would make the blend favour those labels. Seen through this, they can only set its scale.
    """
    nearness = prior.means / prior.deviations**2
    return np.outer(prior.means, nearness / (nearness * prior.means).sum())


def _patterns(table: WeightedTable) -> Array:
    """(patterns, labels). Against the rest, all labels also need one common pull, toward how rare a label is."""
    sizes = np.log(table.counts.label_documents)
    return np.stack([sizes - sizes.mean(), np.ones(len(sizes))] if table.counts.total else [sizes - sizes.mean()])


def _prior(candidates: list[Candidate], table: WeightedTable, has_letters: bool) -> Prior:
    """Equal shares for the candidates, and no pulls."""
    shares = [WORD_SHARE] + [PHRASE_SHARE] * (table.features.groups - 1)
    shares = [share * BESIDE_LETTERS for share in shares] + [*LETTER_SHARES] if has_letters else shares
    units = np.repeat([share_unit(alpha) for _, alpha in candidates], len(shares))
    usual = units * np.tile(shares, len(candidates)) / len(candidates)
    pulls = len(_patterns(table)) * (1 + len(shares))
    pull_deviation = INDEPENDENT_PULL_DEVIATION if table.counts.total else PULL_DEVIATION
    meanings = np.ones(len(SHRINKAGES) * bool(table.counts.meaning))
    return Prior(
        means=np.concatenate([usual, np.zeros(pulls), meanings * MEANING_SHARE]),
        deviations=np.concatenate(
            [units * SHARE_DEVIATION, np.full(pulls, pull_deviation), meanings * MEANING_DEVIATION]
        ),
        lowest=np.concatenate([usual * LEAST_SHARE, np.full(pulls, -np.inf), meanings * 0]),
        offset_deviation=OFFSET_DEVIATION,
    )
