"""Chooses a learner for a data frame of payments, and then uses it on a new one."""

import numpy as np
import pandas
import skewstream

# Made-up payments. Halfway through, the fraudsters move from large amounts to small ones.
rng, rows = np.random.default_rng(1), 20_000
is_fraud, is_late = rng.random(rows) < 0.03, np.arange(rows) > rows // 2
payments = pandas.DataFrame(
    {
        "payment_id": np.arange(rows),
        "time": pandas.date_range("2026-01-01", periods=rows, freq="min"),
        "amount": rng.lognormal(4 + is_fraud * np.where(is_late, -1.5, 1.5)).round(2),
        "channel": np.where(rng.random(rows) < 0.3 + 0.5 * is_fraud, "web", "shop"),
        "is_fraud": is_fraud,
    }
)

comparison = skewstream.compare(payments, ["auto", "csarf", "oob", "hat"], label="is_fraud")
print(comparison)

model = skewstream.learner(comparison.best or "auto")
model.learn_many(payments[["amount", "channel"]], payments["is_fraud"])
print(model.predict_proba_one({"amount": 4.99, "channel": "web"}))
