import numpy as np
from scipy import signal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

rng = np.random.default_rng(2)
subject = np.repeat(np.arange(18), 10)
diagnosis = subject % 2
alpha_hz = rng.uniform(7, 13, 18)[subject] - 0.5 * diagnosis
t = np.arange(256) / 128
epochs = np.sin(2 * np.pi * alpha_hz[:, None] * t) + rng.normal(0, 0.6, (180, 256))

_, psd = signal.welch(epochs, fs=128, nperseg=128, axis=1)
power = np.log(psd[:, 4:20])

fold = rng.permutation(len(power)) % 5
correct = 0
for k in range(5):
    lda = LinearDiscriminantAnalysis().fit(power[fold != k], diagnosis[fold != k])
    correct += np.sum(lda.predict(power[fold == k]) == diagnosis[fold == k])
print("diagnostic accuracy", correct / len(power))
