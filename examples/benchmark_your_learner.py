"""Puts a new learner up against the field on the `quick` preset, and writes a paper's figures."""

import skewstream


class Centroids:
    """Predicts the class whose fading mean is nearest."""

    def __init__(self) -> None:
        self.means: dict[int, dict[str, float]] = {}

    def learn_one(self, x: dict[str, float], y: int) -> None:
        mean = self.means.setdefault(y, dict(x))
        for name, value in x.items():
            mean[name] += 0.02 * (value - mean[name])

    def predict_one(self, x: dict[str, float]) -> int:
        return min(self.means, key=lambda y: sum((value - self.means[y][name]) ** 2 for name, value in x.items()))


# Raise the version after each edit. Until then, the stored runs are used again.
mine = skewstream.Foreign(Centroids, name="centroids", version=1)
results = skewstream.study("quick", "centroids-study", learners=[mine], seeds=1)
print(results)
results.save_for_paper("centroids-study/paper")
