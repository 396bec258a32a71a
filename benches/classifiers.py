"""`eval baselines` against scikit-learn, on the labelled roots of BASD-8: accuracy and time."""

import json
import sys

from measure import DATA, HOPLENS, report, run

ROOTS = DATA / "evaluation/basd8-roots.csv"

PEER = """
import csv, json, sys, time
import numpy as np
from sklearn import ensemble, neural_network, svm, tree

rows = list(csv.reader(open(sys.argv[1])))[1:]
x = np.log1p(np.array([row[2:7] for row in rows], float) * [1, 1, 1, 1e8, 1e8])
y, train = np.array([row[1] for row in rows]), np.array([row[7] == "train" for row in rows])
x = (x - x[train].mean(0)) / x[train].std(0)
learners = {
    "tree": tree.DecisionTreeClassifier(random_state=1),
    "forest": ensemble.RandomForestClassifier(random_state=1, n_jobs=-1),
    "boosting": ensemble.GradientBoostingClassifier(random_state=1),
    "svm": svm.SVC(),
    "mlp": neural_network.MLPClassifier(random_state=1),
}
results = {}
for name, learner in learners.items():
    start = time.perf_counter()
    accuracy = learner.fit(x[train], y[train]).score(x[~train], y[~train])
    results[name] = accuracy, time.perf_counter() - start
print(json.dumps(results))
"""


def main() -> None:
    theirs = run(sys.executable, "-W", "ignore", "-c", PEER, ROOTS)
    for name, (accuracy, seconds) in json.loads(theirs.stdout).items():
        ours = run(HOPLENS, "eval", "baselines", ROOTS, "--json", "--classifier", name)
        own = json.loads(ours.stdout)["runs"][name]["accuracy"]
        figures = f"accuracy {own:.3f} in {ours.seconds:.2f} s"
        report(name, f"{figures}, scikit-learn {accuracy:.3f} in {seconds:.2f} s", own >= accuracy - 0.03)
    ours = run(HOPLENS, "eval", "baselines", ROOTS, "--json")
    ratio = theirs.seconds / ours.seconds
    report("all five", f"{ours.seconds:.2f} s, scikit-learn {theirs.seconds:.2f} s, {ratio:.1f}x", ratio >= 2)


if __name__ == "__main__":
    main()
