"""Compare AWSSA with SSA, PSO, WOA and SMA, and write a paper's results section."""

from sklearn.datasets import load_diabetes, load_iris, load_wine

from problems import get_problem
from pymoo_sparrow import AWSSA, SMA, SSA, WOA, ARMProblem, ParetoPSO, compare, plots

EVALUATIONS, SEEDS = 3000, 11

algorithms = {
    "AWSSA": AWSSA(),
    "SSA": SSA(),
    "PSO": ParetoPSO(pop_size=30),
    "WOA": WOA(),
    "SMA": SMA(),
}
functions = [get_problem(f"f{k}", n_var=10) for k in range(1, 11)]
tables = {"Iris": load_iris, "Wine": load_wine, "Diabetes": load_diabetes}
rules = {name: ARMProblem(load(as_frame=True).frame) for name, load in tables.items()}

studies = {
    heading: compare(problems, algorithms, EVALUATIONS, SEEDS, n_jobs=-1, folder="runs")
    for heading, problems in {"Test functions": functions, "Rule mining": rules}.items()
}
plots.save_results(studies, "paper", against="AWSSA", centre="median")
