# Written by `python -m skewstream._stubs`.
# fmt: off
# ruff: noqa: E501, I001
from collections.abc import Sequence
from typing import Literal

from ._components import LearnerLike
from ._catalog import Detector as Detector
from ._catalog import Generator as Generator
from ._catalog import Learner as Learner
from ._catalog import detector as detector
from ._catalog import generator as generator
from ._catalog import learner as learner
from ._catalog import load as load
from ._foreign import Foreign as Foreign
from ._runs import Comparison as Comparison
from ._runs import Study as Study
from ._runs import compare as compare
from ._runs import report as report
from ._runs import study as study
from ._sklearn import StreamClassifier as StreamClassifier

__version__: str
_HOMES: dict[str, tuple[str, ...]]

class Auto(Learner):
    """The default: it needs no tuning or scaling, and takes any number of classes. Boosted trees, nearest
    recent rows, a linear model and a small forest give evidence, which a stack turns into calibrated
    probabilities. The decision is made from those to suit the metric, so it is often not the most
    probable class.

    Parameters
    ----------
    metric
        What the decisions aim at; f1 is the rarer class's, or the macro F1 of many classes.
        Probabilities do not depend on it. It takes one of gmean, kappa, f1.
    parts
        The learners that give evidence. It takes a list, each one of boosting, neighbours, linear,
        forest.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, metric: Literal["gmean","kappa","f1"] = 'gmean', parts: Sequence[Literal["boosting","neighbours","linear","forest"]] = ('boosting', 'neighbours', 'linear', 'forest'), seed: int = 1) -> None: ...

class Majority(Learner):
    """Predicts the class seen most so far.

    Parameters
    ----------
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, seed: int = 1) -> None: ...

class NoChange(Learner):
    """Predicts the last label learned.

    Parameters
    ----------
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, seed: int = 1) -> None: ...

class Random(Learner):
    """Guesses uniformly among the classes seen so far.

    Parameters
    ----------
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, seed: int = 1) -> None: ...

class NaiveBayes(Learner):
    """Naive Bayes with a normal distribution per numeric feature and Laplace's estimate per nominal one.
    As in MOA there is no variance floor: a value that a class has never varied from rules that class
    out.

    Parameters
    ----------
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, seed: int = 1) -> None: ...

class KNN(Learner):
    """The vote of the nearest rows in a sliding window. Each neighbour votes with its row's weight.

    Parameters
    ----------
    k
        Neighbours that vote. All that tie with the last vote too. It takes a whole number from 1 to
        10000.
    window
        Latest rows kept. It takes a whole number from 1 to 1000000.
    scale
        Whether numeric features are scaled by their range in the window. It takes true or false.
    adaptive
        Whether an ADWIN on the errors shortens the window after a change. It takes true or false.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, k: int = 10, window: int = 1000, scale: bool = True, adaptive: bool = False, seed: int = 1) -> None: ...

class Logistic(Learner):
    """Logistic regression by gradient steps, on features standardised as they come. Categories are one-
    hot, and more than two classes share a softmax.

    Parameters
    ----------
    learning_rate
        Size of each gradient step. It takes a number from 1e-9 to 100.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, learning_rate: float = 0.01, seed: int = 1) -> None: ...

class HoeffdingTree(Learner):
    """A decision tree that splits a leaf once the Hoeffding bound shows which feature is best (Domingos
    and Hulten 2000). It grows by MOA's rules: a leaf inherits its branch's class weights, and they
    count towards the bound. A row that lacks a tested feature stops at that split, is predicted from
    the class weights there and is not learned.

    Parameters
    ----------
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, grace_period: int = 200, confidence: float = 1e-07, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class HAT(Learner):
    """The Hoeffding adaptive tree, which regrows a branch whose error rises (Bifet and Gavaldà 2009). An
    ADWIN watches every split. As in MOA, each alarm starts a fresh alternate leaf, which takes over
    when it is significantly better or as soon as it splits, and leaves weigh each row by max(1,
    Poisson(1)).

    Parameters
    ----------
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, grace_period: int = 200, confidence: float = 1e-07, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class OzaBag(Learner):
    """Online bagging: each member learns each row with a Poisson(1) weight (Oza and Russell 2001).

    Parameters
    ----------
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class OOB(Learner):
    """Online bagging that oversamples the minority (Wang, Minku and Yao 2013). A class is labelled a
    minority once both its size and its recall fall far enough behind the majority's; its rows then get
    the rate 1/size. Until then this is plain bagging.

    Parameters
    ----------
    size_gap
        How far a class's size must fall behind the largest for it to be a minority. It takes a number
        from 0 to 1.
    recall_gap
        How far its recall must fall behind too. It takes a number from 0 to 1.
    latch
        Whether labels stay for good, as in the authors' code, or are decided anew at each row, as in
        their paper. It takes true or false.
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size_gap: float = 0.6, recall_gap: float = 0.4, latch: bool = True, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class UOB(Learner):
    """Online bagging that undersamples the majority (Wang, Minku and Yao 2013). Classes are labelled as in
    oob, and rows of the majority get the rate 1 - size.

    Parameters
    ----------
    size_gap
        How far a class's size must fall behind the largest for it to be a minority. It takes a number
        from 0 to 1.
    recall_gap
        How far its recall must fall behind too. It takes a number from 0 to 1.
    latch
        Whether labels stay for good, as in the authors' code, or are decided anew at each row, as in
        their paper. It takes true or false.
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size_gap: float = 0.6, recall_gap: float = 0.4, latch: bool = True, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class ImprovedOOB(Learner):
    """Online bagging at the rate largest class size / own class size (Wang, Minku and Yao 2015).

    Parameters
    ----------
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class ImprovedUOB(Learner):
    """Online bagging at the rate smallest class size / own class size (Wang, Minku and Yao 2015). While a
    class that it has seen is absent, it stops learning.

    Parameters
    ----------
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class WEOB1(Learner):
    """Blends an oversampling and an undersampling bag by their recent G-means (Wang, Minku and Yao 2015).
    Each half has `size` members.

    Parameters
    ----------
    halves
        Whether the halves are improved_oob and improved_uob, or oob and uob. It takes one of improved,
        native.
    window
        Rows over which each recall is smoothed. It takes a whole number from 1 to 1000000.
    adaptive_window
        Whether an ADWIN chooses that window instead. It takes true or false.
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, halves: Literal["improved","native"] = 'improved', window: int = 1000, adaptive_window: bool = False, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class WEOB2(Learner):
    """Follows whichever of an oversampling and an undersampling bag has the better recent G-mean (Wang,
    Minku and Yao 2015). Each half has `size` members.

    Parameters
    ----------
    halves
        Whether the halves are improved_oob and improved_uob, or oob and uob. It takes one of improved,
        native.
    window
        Rows over which each recall is smoothed. It takes a whole number from 1 to 1000000.
    adaptive_window
        Whether an ADWIN chooses that window instead. It takes true or false.
    decay
        Factor by which class sizes and recalls fade at each row. For a class of share s, use at least 1
        - s/10. It takes a number from 0.5 to 0.99999.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, halves: Literal["improved","native"] = 'improved', window: int = 1000, adaptive_window: bool = False, decay: float = 0.9, size: int = 10, base: LearnerLike = 'hat', seed: int = 1) -> None: ...

class LeveragingBag(Learner):
    """Online bagging with heavier weights, which resets its worst member whenever any member's error rises
    (Bifet, Holmes and Pfahringer 2010).

    Parameters
    ----------
    rate
        Poisson rate of the training weights. It takes a number from 0.01 to 100.
    drift_confidence
        Confidence of the ADWIN on each member's errors. It takes a number from 1e-300 to 1.
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, rate: float = 6.0, drift_confidence: float = 0.002, size: int = 10, base: LearnerLike = 'hoeffding_tree', seed: int = 1) -> None: ...

class OzaBoost(Learner):
    """Online boosting: each member stresses the rows that the one before it gets wrong (Oza and Russell
    2001). As in MOA, votes are soft and stop at the first member that has never erred or errs half the
    time.

    Parameters
    ----------
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size: int = 10, base: LearnerLike = 'hoeffding_tree', seed: int = 1) -> None: ...

class OnlineBoosting(Learner):
    """Online AdaBoost that resets its worst member whenever any member's error rises (Wang and Pineau
    2016).

    Parameters
    ----------
    size
        Number of members. It takes a whole number from 1 to 10000.
    base
        The learner that each member is. It takes any learner.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size: int = 10, base: LearnerLike = 'knn(k=5, adaptive=true)', seed: int = 1) -> None: ...

class CSMOTE(Learner):
    """Keeps two classes level with SMOTE on a window that an ADWIN trims (Bernardo and others 2020). When
    a change drops a real row, the synthetic rows made from it no longer count. A row that only leaves a
    full window goes on counting, as it would in the unbounded window of the paper.

    Parameters
    ----------
    target
        Share of the real and synthetic rows that the smaller class is brought up to. It takes a number
        from 0.1 to 0.5.
    least_rows
        Real rows of each class that the window must exceed before any are made. It takes a whole number
        from 1 to 1000000.
    base
        The learner that is trained on the rebalanced rows. It takes any learner.
    k
        Neighbours from which a synthetic row is made. It takes a whole number from 1 to 1000.
    window
        Most real rows kept. It takes a whole number from 10 to 1000000.
    monitor
        What is watched for change. Labels alone cannot show a drift that leaves the class shares as
        they are. It takes one of labels, labels_and_errors.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, target: float = 0.5, least_rows: int = 100, base: LearnerLike = 'hat', k: int = 5, window: int = 10000, monitor: Literal["labels","labels_and_errors"] = 'labels', seed: int = 1) -> None: ...

class RebalanceStream(Learner):
    """After a change, lets three new models challenge the current one on kappa (Bernardo, Della Valle and
    Bifet 2020). They learn the batch since the last change balanced by SMOTE, the reset batch since the
    warning, and that balanced. All four are scored test-then-train on the real rows of the reset batch.
    Two classes only.

    Parameters
    ----------
    reset_batch_only
        Whether the challengers learn only the reset batch, which leaves out the costly one that learns
        the whole batch. It takes true or false.
    base
        The learner that is trained on the rebalanced rows. It takes any learner.
    k
        Neighbours from which a synthetic row is made. It takes a whole number from 1 to 1000.
    window
        Most real rows kept. It takes a whole number from 10 to 1000000.
    monitor
        What is watched for change. Labels alone cannot show a drift that leaves the class shares as
        they are. It takes one of labels, labels_and_errors.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, reset_batch_only: bool = False, base: LearnerLike = 'hat', k: int = 5, window: int = 10000, monitor: Literal["labels","labels_and_errors"] = 'labels', seed: int = 1) -> None: ...

class OSELM(Learner):
    """The online sequential extreme learning machine: least squares on a random hidden layer (Liang and
    others 2006). Inputs are standardised as they come. It never forgets.

    Parameters
    ----------
    hidden
        Logistic units in the hidden layer. It takes a whole number from 1 to 2000.
    ridge
        Penalty on the squared output weights. It takes a number from 1e-9 to 1000000000.
    chunk
        Rows that a network learns between two solutions. It takes a whole number from 1 to 100000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, hidden: int = 100, ridge: float = 0.01, chunk: int = 100, seed: int = 1) -> None: ...

class WOSELM(Learner):
    """As os_elm, but every class weighs the same in the fit (Mirza, Lin and Toh 2013).

    Parameters
    ----------
    hidden
        Logistic units in the hidden layer. It takes a whole number from 1 to 2000.
    ridge
        Penalty on the squared output weights. It takes a number from 1e-9 to 1000000000.
    chunk
        Rows that a network learns between two solutions. It takes a whole number from 1 to 100000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, hidden: int = 100, ridge: float = 0.01, chunk: int = 100, seed: int = 1) -> None: ...

class ESOSELM(Learner):
    """Networks that each learn a balanced subset of the rows, with a store that recalls past concepts
    (Mirza, Lin and Liu 2015). On a drift, a weighted network fitted to the concept that ended is
    stored, and one fitted to the last period takes over. A stored network that beats the ensemble over
    a period joins it. Two classes only.

    Parameters
    ----------
    size
        Networks at the start. It takes a whole number from 1 to 1000.
    max_size
        Most networks; beyond it a new one replaces the weakest. It takes a whole number from 1 to 1000.
    period
        Rows between two updates of the weights. It takes a whole number from 10 to 1000000000.
    threshold
        A period's G-mean below this share of the one before is a drift. It takes a number from 0 to 1.
    store
        Most past concepts kept in the store. It takes a whole number from 0 to 1000.
    hidden
        Logistic units in the hidden layer. It takes a whole number from 1 to 2000.
    ridge
        Penalty on the squared output weights. It takes a number from 1e-9 to 1000000000.
    chunk
        Rows that a network learns between two solutions. It takes a whole number from 1 to 100000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, size: int = 10, max_size: int = 20, period: int = 1000, threshold: float = 0.9, store: int = 10, hidden: int = 100, ridge: float = 0.01, chunk: int = 50, seed: int = 1) -> None: ...

class DDCW(Learner):
    """Experts of several kinds with a weight for each class, favouring the accurate, the young and the
    diverse (Kolárik, Sarnovský and Paralič 2021). Diversity is Yule's Q on the last period's right and
    wrong answers.

    Parameters
    ----------
    pool
        The learners from which each new expert is drawn. It takes a list, each any learner.
    size
        Fewest experts, and their number at the start. It takes a whole number from 1 to 10000.
    max_size
        Most experts; beyond it a new one replaces the lightest. It takes a whole number from 1 to
        10000.
    period
        Rows between two updates of the weights. It takes a whole number from 1 to 1000000.
    reward
        Factor on an expert's weight for a class that it recalled in full. It takes a number from 1 to
        1000.
    ageing
        How fast weights fall with an expert's age in periods. It takes a number from 0 to 10.
    threshold
        Mean weight over the classes below which an expert is dropped. It takes a number from 0 to 1.
    diversity
        Whether experts whose errors differ from the others' gain weight. It takes true or false.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, pool: Sequence[LearnerLike] = ('naive_bayes', 'knn(k=5)', 'hoeffding_tree'), size: int = 5, max_size: int = 20, period: int = 100, reward: float = 3.0, ageing: float = 0.02, threshold: float = 0.02, diversity: bool = True, seed: int = 1) -> None: ...

class DWM(Learner):
    """Dynamic weighted majority: penalises wrong experts and adds a new one when the vote is wrong (Kolter
    and Maloof 2007). Only the last row of each period counts for that.

    Parameters
    ----------
    base
        The learner that each expert is. It takes any learner.
    period
        Rows between two updates of the weights. It takes a whole number from 1 to 1000000000.
    penalty
        Factor on the weight of an expert that is wrong at an update. It takes a number from 0.001 to 1.
    threshold
        Weight, relative to the heaviest, below which an expert is dropped. It takes a number from 0 to
        1.
    max_size
        Most experts; beyond it a new one replaces the lightest. It takes a whole number from 1 to
        10000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, base: LearnerLike = 'naive_bayes', period: int = 50, penalty: float = 0.5, threshold: float = 0.01, max_size: int = 100, seed: int = 1) -> None: ...

class AWE(Learner):
    """The accuracy weighted ensemble: a frozen model per chunk, weighted by its error on the latest chunk
    (Wang and others 2003). A model's weight is how far its squared error lies below that of guessing by
    the class shares.

    Parameters
    ----------
    base
        The learner that each model is. It takes any learner.
    chunk
        Rows from which each model is trained. It takes a whole number from 2 to 1000000.
    size
        Heaviest models that vote. It takes a whole number from 1 to 10000.
    max_size
        Most models kept. It takes a whole number from 1 to 10000.
    folds
        Folds of the cross-validation that weighs a new model. It takes a whole number from 2 to 100.
    hard_votes
        Whether a model gives its whole weight to the class that it predicts. It takes true or false.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, base: LearnerLike = 'hoeffding_tree(grace_period=100, confidence=0.01, leaf=naive_bayes)', chunk: int = 500, size: int = 15, max_size: int = 30, folds: int = 10, hard_votes: bool = False, seed: int = 1) -> None: ...

class ARF(Learner):
    """The adaptive random forest: trees whose leaves see random features, each replaced by a standby when
    its error rises (Gomes and others 2017). Votes are weighted by accuracy.

    Parameters
    ----------
    features
        Share of the features in each random subset. It takes a number from 0.001 to 1.
    size
        Number of trees that vote. It takes a whole number from 1 to 10000.
    rate
        Poisson rate of the training weights. It takes a number from 0.01 to 100.
    warning_confidence
        Confidence of the ADWIN whose alarm starts a standby tree. It takes a number from 1e-300 to 1.
    drift_confidence
        Confidence of the ADWIN whose alarm replaces the tree. It takes a number from 1e-300 to 1.
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, features: float = 0.6, size: int = 10, rate: float = 6.0, warning_confidence: float = 0.01, drift_confidence: float = 0.001, grace_period: int = 50, confidence: float = 0.01, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class SRP(Learner):
    """Streaming random patches: as arf, but each tree keeps one random subset of the features (Gomes, Read
    and Bifet 2019).

    Parameters
    ----------
    features
        Share of the features in each random subset. It takes a number from 0.001 to 1.
    size
        Number of trees that vote. It takes a whole number from 1 to 10000.
    rate
        Poisson rate of the training weights. It takes a number from 0.01 to 100.
    warning_confidence
        Confidence of the ADWIN whose alarm starts a standby tree. It takes a number from 1e-300 to 1.
    drift_confidence
        Confidence of the ADWIN whose alarm replaces the tree. It takes a number from 1e-300 to 1.
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, features: float = 0.6, size: int = 10, rate: float = 6.0, warning_confidence: float = 0.0001, drift_confidence: float = 1e-05, grace_period: int = 50, confidence: float = 0.01, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class CSARF(Learner):
    """The cost-sensitive adaptive random forest, which divides its scores by the recent class shares
    (Loezer and others 2020). No tree skips a minority row, and votes are weighted by macro F1.

    Parameters
    ----------
    window
        Recent labels from which the class costs come. It takes a whole number from 1 to 10000000.
    features
        Share of the features in each random subset. It takes a number from 0.001 to 1.
    size
        Number of trees that vote. It takes a whole number from 1 to 10000.
    rate
        Poisson rate of the training weights. It takes a number from 0.01 to 100.
    warning_confidence
        Confidence of the ADWIN whose alarm starts a standby tree. It takes a number from 1e-300 to 1.
    drift_confidence
        Confidence of the ADWIN whose alarm replaces the tree. It takes a number from 1e-300 to 1.
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, window: int = 10000, features: float = 0.6, size: int = 10, rate: float = 6.0, warning_confidence: float = 0.01, drift_confidence: float = 0.001, grace_period: int = 50, confidence: float = 0.01, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class ROSE(Learner):
    """Trees on random subsets of the features that oversample rare classes and face challengers after each
    warning (Cano and Krawczyk 2022). Challengers start from each class's latest rows; after a trial,
    the trees with the best kappa times accuracy stay.

    Parameters
    ----------
    window
        Rows that a trial lasts, and rows kept in all for the challengers' start. It takes a whole
        number from 2 to 1000000.
    decay
        Factor by which the class sizes fade at each row. It takes a number from 0.5 to 0.99999.
    size
        Number of trees that vote. It takes a whole number from 1 to 10000.
    rate
        Poisson rate of the training weights. It takes a number from 0.01 to 100.
    warning_confidence
        Confidence of the ADWIN whose alarm starts a standby tree. It takes a number from 1e-300 to 1.
    drift_confidence
        Confidence of the ADWIN whose alarm replaces the tree. It takes a number from 1e-300 to 1.
    grace_period
        Weight that a leaf learns between two tries to split. It takes a whole number from 1 to
        1000000000.
    confidence
        Allowed chance of splitting on a feature that is not the best. It takes a number from 1e-300 to
        1.
    tie_threshold
        Hoeffding bound below which a tie between features is broken. It takes a number from 0 to 1.
    criterion
        How splits are scored. Hellinger distance ignores the class shares. It takes one of info_gain,
        gini, hellinger.
    leaf
        How a leaf answers; adaptive uses whichever of the other two has been right more often there. It
        takes one of majority, naive_bayes, adaptive.
    binary_splits
        Whether nominal features split only into one category against the rest. It takes true or false.
    max_memory
        Memory limit in MiB. Past it, the least promising leaves stop gathering statistics. It takes a
        number from 0.01 to 1000000.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, window: int = 500, decay: float = 0.99, size: int = 10, rate: float = 6.0, warning_confidence: float = 0.0001, drift_confidence: float = 1e-05, grace_period: int = 200, confidence: float = 1e-07, tie_threshold: float = 0.05, criterion: Literal["info_gain","gini","hellinger"] = 'info_gain', leaf: Literal["majority","naive_bayes","adaptive"] = 'adaptive', binary_splits: bool = False, max_memory: float = 32.0, seed: int = 1) -> None: ...

class OnDrift(Learner):
    """Replaces a learner when a detector raises an alarm. Its successor has learned the rows of the
    warning that led up to the alarm.

    Parameters
    ----------
    base
        The learner to watch. It takes any learner.
    detector
        The detector that sees its predictions. It takes any detector.
    seed
        Fixes all randomness. It takes any whole number.
    """
    def __init__(self, *, base: LearnerLike = 'naive_bayes', detector: Detector | str = 'ddm', seed: int = 1) -> None: ...

class ADWIN(Detector):
    """An adaptive window that is cut where its two parts have different means (Bifet and Gavaldà 2007).
    Its bound assumes values in a range of about 1. Cuts are sought every 32 inputs, and a run of checks
    that go on cutting the same way is one alarm.

    Parameters
    ----------
    confidence
        Allowed chance of a false cut. It takes a number from 1e-300 to 1.
    direction
        The changes that raise an alarm; up is a rising error. It takes one of up, down, both.
    """
    def __init__(self, *, confidence: float = 0.002, direction: Literal["up","down","both"] = 'up') -> None: ...

class PageHinkley(Detector):
    """The Page-Hinkley test: the fading sum of deviations from the mean, against its lowest value so far.

    Parameters
    ----------
    decay
        Factor by which the accumulated change fades at each input. It takes a number from 0 to 1.
    tolerance
        Change of the mean, per input, that is tolerated. It takes a number from 0 to 1e300.
    threshold
        Accumulated change that raises an alarm. It takes a number from 0 to 1e300.
    warm_up
        Inputs before the first test. It takes a whole number from 1 to 1000000000.
    direction
        The changes that raise an alarm; up is a rising error. It takes one of up, down, both.
    """
    def __init__(self, *, decay: float = 0.9999, tolerance: float = 0.005, threshold: float = 50.0, warm_up: int = 30, direction: Literal["up","down","both"] = 'up') -> None: ...

class CUSUM(Detector):
    """The cumulative sum of deviations from the mean (Page 1954).

    Parameters
    ----------
    tolerance
        Change of the mean, per input, that is tolerated. It takes a number from 0 to 1e300.
    threshold
        Accumulated change that raises an alarm. It takes a number from 0 to 1e300.
    warm_up
        Inputs before the first test. It takes a whole number from 1 to 1000000000.
    direction
        The changes that raise an alarm; up is a rising error. It takes one of up, down, both.
    """
    def __init__(self, *, tolerance: float = 0.005, threshold: float = 50.0, warm_up: int = 30, direction: Literal["up","down","both"] = 'up') -> None: ...

class DDM(Detector):
    """The drift detection method, for errors of 0 or 1 (Gama and others 2004). After a flawless start, the
    first error is an alarm.

    Parameters
    ----------
    warning_level
        Standard deviations above the best error rate that give a warning. It takes a number from 0 to
        100.
    drift_level
        Standard deviations above the best error rate that give an alarm. It takes a number from 0 to
        100.
    warm_up
        Inputs before the first test; for ddm_oci, rows of the minority class. It takes a whole number
        from 1 to 1000000000.
    """
    def __init__(self, *, warning_level: float = 2.0, drift_level: float = 3.0, warm_up: int = 30) -> None: ...

class DDMOCI(Detector):
    """DDM on the recall of the minority class, which sees drift that accuracy hides (Wang and others
    2013).

    Parameters
    ----------
    recall_decay
        Factor by which a class's recall fades at each of its rows. It takes a number from 0.5 to 1.
    share_decay
        Factor by which the class shares fade at each row. It takes a number from 0.5 to 1.
    warning_level
        Standard deviations above the best error rate that give a warning. It takes a number from 0 to
        100.
    drift_level
        Standard deviations above the best error rate that give an alarm. It takes a number from 0 to
        100.
    warm_up
        Inputs before the first test; for ddm_oci, rows of the minority class. It takes a whole number
        from 1 to 1000000000.
    """
    def __init__(self, *, recall_decay: float = 0.999, share_decay: float = 0.99, warning_level: float = 2.0, drift_level: float = 3.0, warm_up: int = 30) -> None: ...

class LFR(Detector):
    """Linear Four Rates: watches both recalls and both precisions of two classes (Wang and Abraham 2015).
    Each rate's recent estimate is tested against the distribution that its long-run value implies, once
    it has rested on enough rows to have forgotten its start.

    Parameters
    ----------
    decay
        Factor by which each rate's recent estimate fades. It takes a number from 0.5 to 0.99.
    warning_level
        Chance, per test and side, of a false warning. It takes a number from 1e-12 to 0.5.
    drift_level
        Chance, per test and side, of a false alarm. It takes a number from 1e-12 to 0.5.
    """
    def __init__(self, *, decay: float = 0.9, warning_level: float = 0.01, drift_level: float = 1e-05) -> None: ...

class Sine1(Generator):
    """Two features on [0, 1], with class 1 below x2 = sin x1. Prior drift turns the share m into 1 - m.
    Virtual drift moves class 0 from 90% to 10% left of x1 = 0.5. Real drift swaps the two regions.

    Parameters
    ----------
    drift
        What changes: the class shares P(y), where class 0 lies P(X|y), or the boundary P(y|X). It takes
        one of none, prior, virtual, real.
    speed
        Whether the new concept takes over at once, or row by row with a rising chance. It takes one of
        sudden, gradual.
    minority
        Share of class 1. It takes a number from 0 to 1.
    noise
        Chance that a point's label is flipped before points are drawn by class, so the shares stay
        exact. It takes a number from 0 to 0.5.
    ramp
        How the new concept's share rises. MOA's sigmoid is 0.12 and 0.88 at the ends of the width, with
        long tails. It takes one of linear, sigmoid.
    position
        Row at the middle of the drift; of a sudden one, the number of rows before it. It takes a whole
        number from 0 to 1000000000000000.
    width
        Rows over which a drift that is not sudden takes place. It takes a whole number from 0 to
        1000000000000000.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, drift: Literal["none","prior","virtual","real"] = 'none', speed: Literal["sudden","gradual"] = 'sudden', minority: float = 0.1, noise: float = 0.0, ramp: Literal["linear","sigmoid"] = 'linear', position: int = 50000, width: int = 10000, seed: int = 1, rows: int = 100000) -> None: ...

class SEA(Generator):
    """Three features on [0, 10], with class 1 where x1 + x2 is at most 7. Prior drift turns the share 0.5
    into m. Virtual drift moves class 0 from 90% to 10% left of x1 = 5. Real drift raises the 7 to 13.

    Parameters
    ----------
    drift
        What changes: the class shares P(y), where class 0 lies P(X|y), or the boundary P(y|X). It takes
        one of none, prior, virtual, real.
    speed
        Whether the new concept takes over at once, or row by row with a rising chance. It takes one of
        sudden, gradual.
    minority
        Share of class 1. It takes a number from 0 to 1.
    noise
        Chance that a point's label is flipped before points are drawn by class, so the shares stay
        exact. It takes a number from 0 to 0.5.
    ramp
        How the new concept's share rises. MOA's sigmoid is 0.12 and 0.88 at the ends of the width, with
        long tails. It takes one of linear, sigmoid.
    position
        Row at the middle of the drift; of a sudden one, the number of rows before it. It takes a whole
        number from 0 to 1000000000000000.
    width
        Rows over which a drift that is not sudden takes place. It takes a whole number from 0 to
        1000000000000000.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, drift: Literal["none","prior","virtual","real"] = 'none', speed: Literal["sudden","gradual"] = 'sudden', minority: float = 0.1, noise: float = 0.0, ramp: Literal["linear","sigmoid"] = 'linear', position: int = 50000, width: int = 10000, seed: int = 1, rows: int = 100000) -> None: ...

class Clusters(Generator):
    """Class 1 lives in ellipsoids, and class 0 fills the cube from -1 to 1 around them. Clusters shrink as
    far as needed to fit without touching.

    Parameters
    ----------
    drift
        What changes. It takes one of none, appearing_minority, disappearing_minority, minority_share,
        movement, jitter, appearing_cluster, splitting, shape_shift, borderline.
    speed
        At once, evenly over the width, or out and back again within the width. It takes one of sudden,
        incremental, periodic.
    minority
        Share of class 1. It takes a number from 0 to 1.
    features
        Number of features. It takes a whole number from 1 to 1000.
    clusters
        Number of clusters. It takes a whole number from 1 to 100.
    safe
        Weight of minority points inside a cluster, where the majority never falls. It takes a number
        from 0 to 1000000.
    borderline
        Weight of minority points in a cluster's shell, which the majority shares. It takes a number
        from 0 to 1000000.
    rare
        Weight of minority points in groups of three, far from the clusters. It takes a number from 0 to
        1000000.
    outlier
        Weight of single minority points far from the clusters. It takes a number from 0 to 1000000.
    distribution
        How safe points are spread; normal has three standard deviations per radius. It takes one of
        normal, uniform.
    position
        Row at the middle of the drift; of a sudden one, the number of rows before it. It takes a whole
        number from 0 to 1000000000000000.
    width
        Rows over which a drift that is not sudden takes place. It takes a whole number from 0 to
        1000000000000000.
    layout
        Seed of the concept itself, so that it can recur. With none, it follows from the stream's seed.
        It takes a whole number from 0 to 1000000000000000, or none.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, drift: Literal["none","appearing_minority","disappearing_minority","minority_share","movement","jitter","appearing_cluster","splitting","shape_shift","borderline"] = 'none', speed: Literal["sudden","incremental","periodic"] = 'sudden', minority: float = 0.1, features: int = 2, clusters: int = 2, safe: float = 0.5, borderline: float = 0.5, rare: float = 0.0, outlier: float = 0.0, distribution: Literal["normal","uniform"] = 'normal', position: int = 50000, width: int = 10000, layout: int | None = None, seed: int = 1, rows: int = 100000) -> None: ...

class Stagger(Generator):
    """Three nominal features and two equally likely classes, under three rules in turn.

    Parameters
    ----------
    concept
        The first concept: 1 is small and red, 2 is green or circular, 3 is medium or large. They follow
        in turn. It takes a whole number from 1 to 3.
    one_sided
        Whether noise only ever turns a label to 1, as in the DDCW paper's file. It takes true or false.
    positions
        Rows at which a change to the next concept begins. It takes a list, each a whole number from 0
        to 1000000000000000.
    width
        Rows over which each change takes place, along a sigmoid. It takes a whole number from 0 to
        1000000000000000.
    noise
        Share of the labels that are replaced by another class. It takes a number from 0 to 1.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, concept: int = 1, one_sided: bool = False, positions: Sequence[int] = (33334, 66668), width: int = 50, noise: float = 0.1, seed: int = 1, rows: int = 100000) -> None: ...

class LED(Generator):
    """Ten digits on a seven-segment display among 17 irrelevant features. A drift moves segments to other
    features, and noise hits the label only.

    Parameters
    ----------
    swaps
        For each concept in turn, how many of the segments swap places with another feature. It takes a
        list, each a whole number from 0 to 7.
    positions
        Rows at which a change to the next concept begins. It takes a list, each a whole number from 0
        to 1000000000000000.
    width
        Rows over which each change takes place, along a sigmoid. It takes a whole number from 0 to
        1000000000000000.
    noise
        Share of the labels that are replaced by another class. It takes a number from 0 to 1.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, swaps: Sequence[int] = (0, 3, 1, 3), positions: Sequence[int] = (25000, 50000, 75000), width: int = 500, noise: float = 0.1, seed: int = 1, rows: int = 100000) -> None: ...

class Agrawal(Generator):
    """Loan applications with six numeric and three nominal features, under one of ten rules.

    Parameters
    ----------
    function
        The rule; class 0 is where it holds. It takes a whole number from 1 to 10.
    noise
        Share of its range by which each number may move after the label is set. It takes a number from
        0 to 1.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, function: int = 1, noise: float = 0.05, seed: int = 1, rows: int = 100000) -> None: ...

class Hyperplane(Generator):
    """Class 1 on one side of a hyperplane through the centre of the unit cube, which may turn (Hulten,
    Spencer and Domingos 2001).

    Parameters
    ----------
    moving
        How many of the weights move. It takes a whole number from 0 to 10000.
    reversal
        Chance at each row that a weight turns round. It takes a number from 0 to 1.
    noise
        Chance that a label is flipped. It takes a number from 0 to 1.
    features
        Number of features, each on [0, 1]. It takes a whole number from 1 to 10000.
    step
        Distance moved at each row. It takes a number from 0 to 1.
    start
        Row at which the motion starts. It takes a whole number from 0 to 1000000000000000.
    end
        Row at which it ends, if it does. It takes a whole number from 0 to 1000000000000000, or none.
    layout
        Seed of the concept itself, so that it can recur. With none, it follows from the stream's seed.
        It takes a whole number from 0 to 1000000000000000, or none.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, moving: int = 2, reversal: float = 0.1, noise: float = 0.05, features: int = 10, step: float = 0.0, start: int = 0, end: int | None = None, layout: int | None = None, seed: int = 1, rows: int = 100000) -> None: ...

class RandomRBF(Generator):
    """Normal clouds around random centres, each of one class, which may move.

    Parameters
    ----------
    centres
        Number of centres. It takes a whole number from 1 to 1000.
    classes
        Number of classes. It takes a whole number from 2 to 1000.
    moving
        How many of the centres move; with none, all. It takes a whole number from 0 to 1000, or none.
    features
        Number of features, each on [0, 1]. It takes a whole number from 1 to 10000.
    step
        Distance moved at each row. It takes a number from 0 to 1.
    start
        Row at which the motion starts. It takes a whole number from 0 to 1000000000000000.
    end
        Row at which it ends, if it does. It takes a whole number from 0 to 1000000000000000, or none.
    layout
        Seed of the concept itself, so that it can recur. With none, it follows from the stream's seed.
        It takes a whole number from 0 to 1000000000000000, or none.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, centres: int = 50, classes: int = 2, moving: int | None = None, features: int = 10, step: float = 0.0, start: int = 0, end: int | None = None, layout: int | None = None, seed: int = 1, rows: int = 100000) -> None: ...

class RandomTree(Generator):
    """Uniform rows labelled by a random decision tree (Domingos and Hulten 2000).

    Parameters
    ----------
    nominal
        Number of nominal features. It takes a whole number from 0 to 10000.
    categories
        Categories of each. It takes a whole number from 2 to 1000.
    numeric
        Number of numeric features, each on [0, 1]. It takes a whole number from 0 to 10000.
    classes
        Number of classes. It takes a whole number from 2 to 1000.
    depth
        Depth at which every node is a leaf. It takes a whole number from 1 to 30.
    first_leaf_depth
        Depth from which a node may be a leaf. It takes a whole number from 0 to 30.
    leaf_chance
        Chance that such a node is one. It takes a number from 0 to 1.
    layout
        Seed of the concept itself, so that it can recur. With none, it follows from the stream's seed.
        It takes a whole number from 0 to 1000000000000000, or none.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, nominal: int = 5, categories: int = 5, numeric: int = 5, classes: int = 2, depth: int = 5, first_leaf_depth: int = 3, leaf_chance: float = 0.15, layout: int | None = None, seed: int = 1, rows: int = 100000) -> None: ...

class Imbalance(Generator):
    """Another stream with chosen class shares, fixed or changing. Each row's class is drawn first, and
    then rows of the base until one has it; the base's drifts stay at their rows.

    Parameters
    ----------
    base
        The stream whose rows are drawn by class. It takes any generator.
    minority
        Share of the last class; the others share the rest equally. It takes a number from 0 to 1.
    final_minority
        That share after the drift, if it changes. It takes a number from 0 to 1, or none.
    shares
        A weight for every class, in place of `minority`. It takes a list, each a number from 0 to
        1000000000, or none.
    final_shares
        Those weights after the drift, in place of `final_minority`. It takes a list, each a number from
        0 to 1000000000, or none.
    ramp
        How the new concept's share rises. MOA's sigmoid is 0.12 and 0.88 at the ends of the width, with
        long tails. It takes one of linear, sigmoid.
    position
        Row at the middle of the drift; of a sudden one, the number of rows before it. It takes a whole
        number from 0 to 1000000000000000.
    width
        Rows over which a drift that is not sudden takes place. It takes a whole number from 0 to
        1000000000000000.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, base: Generator | str = 'agrawal', minority: float = 0.1, final_minority: float | None = None, shares: Sequence[float] | None = None, final_shares: Sequence[float] | None = None, ramp: Literal["linear","sigmoid"] = 'linear', position: int = 50000, width: int = 0, seed: int = 1, rows: int = 100000) -> None: ...

class Switch(Generator):
    """One stream giving way to another, at once or row by row. Nest it in `second` for further or
    recurring concepts. Features and classes are matched by name, and one that a stream lacks is missing
    in its rows.

    Parameters
    ----------
    first
        The stream before the drift. It takes any generator.
    second
        The stream after it. The positions of its own drifts count from `position`. It takes any
        generator.
    ramp
        How the new concept's share rises. MOA's sigmoid is 0.12 and 0.88 at the ends of the width, with
        long tails. It takes one of linear, sigmoid.
    position
        Row at the middle of the drift; of a sudden one, the number of rows before it. It takes a whole
        number from 0 to 1000000000000000.
    width
        Rows over which a drift that is not sudden takes place. It takes a whole number from 0 to
        1000000000000000.
    seed
        Fixes all randomness. It takes any whole number.
    rows
        Length of the stream. It takes any whole number.
    """
    def __init__(self, *, first: Generator | str = 'agrawal(function=1)', second: Generator | str = 'agrawal(function=2)', ramp: Literal["linear","sigmoid"] = 'linear', position: int = 50000, width: int = 0, seed: int = 1, rows: int = 100000) -> None: ...
