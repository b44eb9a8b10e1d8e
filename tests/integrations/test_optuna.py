import pickle

import optuna
import pytest

from hardwon.integrations.optuna import MemoryCallback


def new_study(seed=0, **options):
    return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed), **options)


def bowl(trial):
    return (trial.suggest_float("x", -10, 10) - 3) ** 2


def test_each_new_best_is_saved(file_memory):
    study = new_study()
    study.optimize(bowl, 15, callbacks=[MemoryCallback("bowl", file_memory)])

    values = [trial.value for trial in study.trials]
    records = [n for n, value in enumerate(values) if value < min(values[:n], default=1e9)]
    notes = file_memory.list(type="result")
    assert sorted(note.metadata["iteration"] for note in notes) == records
    assert file_memory.get(notes[0].key).key.startswith("bowl:iter")


def test_a_warm_start_tries_the_best_first_then_hands_over(file_memory):
    first = new_study()
    first.optimize(bowl, 15, callbacks=[MemoryCallback("bowl-a", file_memory, about="quadratic")])

    second, cold = new_study(1), new_study(1)
    callback = MemoryCallback("bowl-b", file_memory, about="quadratic", top_k=2)
    remembered = callback.warm_start(second)
    second.optimize(bowl, 3)
    cold.optimize(bowl, 1)

    assert remembered[0] == first.best_params
    assert [trial.params for trial in second.trials] == [*remembered, cold.trials[0].params]
    assert callback.warm_start(second) == []


def test_values_that_the_objective_no_longer_allows_are_drawn_anew(file_memory):
    callback = MemoryCallback("net", file_memory)
    callback.search.report(0, {"kind": "tanh", "depth": 90, "width": 5, "rate": 0.25}, 1.0)

    def objective(trial):
        trial.suggest_categorical("kind", ["relu", "gelu"])
        trial.suggest_int("depth", 1, 8)
        trial.suggest_int("width", 0, 8, step=4)
        return trial.suggest_float("rate", 0, 1)

    study = new_study()
    callback.warm_start(study)
    study.optimize(objective, 1)

    params = study.trials[0].params
    assert params["rate"] == 0.25
    assert params["kind"] != "tanh" and params["depth"] <= 8 and params["width"] % 4 == 0


def test_a_trial_that_the_user_queued_keeps_its_turn(file_memory):
    callback = MemoryCallback("bowl", file_memory)
    callback.search.report(0, {"x": 3.0}, 0.0)
    study = new_study()
    study.enqueue_trial({"x": -1.0})
    callback.warm_start(study)
    study.optimize(bowl, 2)
    assert [trial.params["x"] for trial in study.trials] == [-1.0, 3.0]


def test_failures_are_saved_once_with_their_cause_and_pruning_is_no_failure(file_memory):
    def objective(trial):
        trial.suggest_float("x", 0, 1)
        if trial.number == 0:
            return float("nan")
        raise optuna.TrialPruned if trial.number == 1 else MemoryError("batch too large")

    callback = MemoryCallback("net", file_memory)
    study = new_study()
    study.optimize(callback.watch(objective), 3, callbacks=[callback], catch=[MemoryError])
    with pytest.raises(MemoryError):
        study.optimize(callback.watch(objective), 1, callbacks=[callback])

    assert {n.metadata["iteration"]: n.metadata["error"] for n in file_memory.list()} == {
        0: "the objective gave no score",
        2: "MemoryError: batch too large",
        3: "MemoryError: batch too large",
    }


def test_with_two_objectives_the_pareto_front_is_saved(file_memory):
    scores = [(1, 5), (2, 6), (5, 1)]
    study = new_study(directions=["minimize", "minimize"])
    study.optimize(lambda t: scores[t.number], 3, callbacks=[MemoryCallback("two", file_memory)])
    assert sorted(note.metadata["iteration"] for note in file_memory.list()) == [0, 2]


def test_a_broken_store_does_not_stop_the_study(tmp_path, monkeypatch, caplog):
    (tmp_path / "broken.db").write_text("not a database " * 100)
    monkeypatch.setenv("HARDWON_STORE", str(tmp_path / "broken.db"))
    callback, study = MemoryCallback("bowl"), new_study()

    assert callback.warm_start(study) == []
    study.optimize(callback.watch(bowl), 3, callbacks=[callback])

    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 3
    assert "could not save a result" in caplog.text


def test_a_callback_can_be_sent_to_a_worker(file_memory):
    callback = pickle.loads(pickle.dumps(MemoryCallback("bowl", file_memory)))
    new_study().optimize(bowl, 1, callbacks=[callback])
    assert len(file_memory.list(type="result")) == 1
