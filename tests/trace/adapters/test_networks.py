"""PyTorch, on 40 synthetic patients with three slices each."""

import pytest

from support import verdict_on

pytest.importorskip("torch")

SETUP = """
import copy, torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, Subset, TensorDataset, random_split
names = [f"S{row // 3}_{row % 3}.png" for row in range(120)]
by_patient = np.arange(81), np.arange(81, 120)
by_slice = np.flatnonzero(np.arange(120) % 3), np.arange(0, 120, 3)

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(30, 2)
    def forward(self, x):
        return self.layer(x - x.mean(dim=1, keepdim=True))

class Slices(Dataset):
    def __init__(self, files):
        self.files = files
    def __len__(self):
        return len(self.files)
    def __getitem__(self, at):
        return {"image": torch.full((30,), float(at)), "label": at % 2}

def pairs(loader):
    for batch in loader:
        yield tuple(batch.values()) if isinstance(batch, dict) else batch

def fit(net, data, **loading):
    step = torch.optim.SGD(net.parameters(), 0.01)
    net.train()
    for images, labels in pairs(DataLoader(data, 16, shuffle=True, **loading)):
        step.zero_grad()
        loss = nn.CrossEntropyLoss()(net(images.to("cpu")), labels)
        loss.backward()
        step.step()
    print(loss.item())
    return net

def accuracy(net, data):
    net.eval()
    right = 0
    with torch.no_grad():
        for images, labels in pairs(DataLoader(data, 16)):
            _, guess = torch.max(net(images).data, 1)
            right += (guess == labels).sum().item()
    return right / len(data)

def auc(net, data):
    truth, risk = [], []
    for images, labels in pairs(DataLoader(data, 16)):
        truth.extend(labels.tolist())
        risk.extend(torch.softmax(net(images), dim=1)[:, 1].detach().cpu().numpy())
    return metrics.roc_auc_score(truth, risk)

def tensors(X):
    return TensorDataset(torch.tensor(X, dtype=torch.float32), torch.from_numpy(y))
"""
SPLIT = "a, b = (Subset(data, rows) for rows in ROWS)\nprint(SCORE(fit(Net(), a), b))"
EPOCHS = """
a, v, b = random_split(tensors(X), [60, 30, 30])
net, best = Net(), -1
for epoch in range(4):
    score = accuracy(fit(net, a), WATCHED) + epoch
    if score > best:
        best = score
        torch.save(net.state_dict(), "best.pt")
final = Net()
final.load_state_dict(torch.load("best.pt"))
print(accuracy(final, b))
"""


@pytest.mark.parametrize("score", ["accuracy", "auc"])
@pytest.mark.parametrize("data", ["tensors(X)", "Slices(names)"])
@pytest.mark.parametrize(
    ("rows", "expected"), [("by_patient", "passed"), ("by_slice", "leak-group")]
)
def test_one_patients_slices_on_both_sides(write, data, rows, expected, score):
    code = f"{SETUP}data = {data}\n" + SPLIT.replace("ROWS", rows).replace("SCORE", score)
    assert verdict_on(code, write, subject_pattern=r"(S\d+)_") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "a, b = model_selection.train_test_split(names, random_state=0)\n"
            "print(auc(fit(Net(), Slices(a), num_workers=1), Slices(b)))",
            "leak-group",
        ),
        (
            "a, b = names[::2], names[1::2]\nprint(auc(fit(Net(), Slices(a)), Slices(b)))",
            "leak-group",
        ),
        ("print(auc(fit(Net(), Slices(names[:81])), Slices(names[81:])))", "passed"),
    ],
    ids=range(3),
)
def test_lists_of_files(write, code, expected):
    assert verdict_on(SETUP + code, write, subject_pattern=r"(S\d+)_") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "a, b = random_split(tensors(X / X.std()), [80, 40])\nprint(auc(fit(Net(), a), b))",
            "leak-preprocessing",
        ),
        ("print(accuracy(fit(Net(), tensors(X)), Subset(tensors(X), test)))", "leak-overlap"),
        (
            "a, b = random_split(tensors(X), [80, 40])\nnet = fit(Net(), a)\n"
            "print(accuracy(net, a), accuracy(net, b))\nfit(net, tensors(X))",
            "passed",
        ),
        (
            "net = Net()\nfor a, b in model_selection.KFold(2).split(X):\n"
            "    print(auc(fit(net, Subset(tensors(X), a)), Subset(tensors(X), b)))",
            "leak-overlap",
        ),
        (
            "for a, b in model_selection.KFold(2).split(X):\n"
            "    print(auc(fit(Net(), Subset(tensors(X), a)), Subset(tensors(X), b)))",
            "passed",
        ),
        (EPOCHS.replace("WATCHED", "v"), "passed"),
        (EPOCHS.replace("WATCHED", "b"), "leak-test-reuse"),
        ("print(auc(Net(), tensors(X)))", "not assessed"),
        (
            "net, t, labels = Net(), torch.FloatTensor(X), torch.LongTensor(y)\n"
            "for epoch in range(3):\n"
            "    for rows in torch.randperm(80).split(16):\n"
            "        nn.functional.cross_entropy(net(t[rows]), labels[rows]).backward()\n"
            "print((net(t[80:]).argmax(1) == labels[80:]).float().mean())",
            "passed",
        ),
        (
            "data = tensors(rng.normal(size=(40, 3, 30)).reshape(120, 30))\n"
            + SPLIT.replace("ROWS", "by_slice").replace("SCORE", "auc"),
            "leak-group",
        ),
    ],
    ids=range(10),
)
def test_a_training_loop(write, code, expected):
    assert verdict_on(SETUP + code, write) == expected
