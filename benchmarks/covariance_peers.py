"""The covariance and portfolio posteriors for NumPyro and nutpie, collapsed as far as ours are."""

import numpy as np
from scipy import linalg

from benchmarks.nuts_peers import Model


def scale_shapes(model):
    shapes = {"log_tau": (), "z": (model.y.shape[1],)}
    return shapes | ({"log_M": (), "logit_N": ()} if model.prior == "aib" else {})


class Covariance(Model):
    """`y` is (n, p). Theta and Sigma are integrated out, which leaves the scales and A."""

    def shapes(self):
        return scale_shapes(self) | {"log_A": (self.y.shape[1],)}

    def moments(self):
        scatter = len(self.y) * np.cov(self.y.T, ddof=0)
        return self.y.mean(0), scatter, 1 / np.linalg.inv(scatter).diagonal()

    def log_density(self, q, xp, la, softplus, gammaln):
        (n, p), (mean, scatter, unit) = self.y.shape, self.moments()
        w, lp = self.scales(q, xp, softplus, gammaln)
        L = la.cholesky(scatter + np.eye(p) * (unit / n * p * xp.exp(q["log_A"])), lower=True)
        squares = n * la.solve_triangular(L, mean, lower=True) ** 2
        log_kappa = -softplus(w + np.log(n))
        upto = 1 + xp.cumsum(squares) * xp.exp(log_kappa)
        before, degrees = upto - squares * xp.exp(log_kappa), n + np.arange(p) + 2
        lp += xp.sum(log_kappa + (degrees - 1) * xp.log(before) - degrees * xp.log(upto)) / 2
        return lp + (p + 1) / 2 * xp.sum(q["log_A"]) - (n + p + 1) * xp.sum(xp.log(xp.diagonal(L)))

    def complete(self, q, rng):
        (n, p), (mean, scatter, unit) = self.y.shape, self.moments()
        kappa = 1 / (1 + n * np.exp(self.log_variances(q)))
        L = np.linalg.cholesky(scatter + np.eye(p) * (unit / n * p * np.exp(q["log_A"]))[:, None])
        white, rows = np.linalg.solve(L, mean), np.zeros(L.shape)
        for i in range(p):
            weight, head, last = n * kappa[:, i], white[:, :i], white[:, i]
            spread, noise = 1 + weight * (head**2).sum(1), rng.standard_normal(head.shape)
            rows[:, i, i] = np.sqrt(
                rng.chisquare(n + i + 2, len(L)) / (1 + weight * last**2 / spread)
            )
            pull = np.vecdot(head, noise) / (spread + spread**0.5) + last * rows[:, i, i] / spread
            rows[:, i, :i] = noise - (weight * pull)[:, None] * head
        rotated = rng.normal(
            (1 - kappa) * np.vecdot(rows, white[:, None]), np.sqrt((1 - kappa) / n)
        )
        theta = (L @ np.linalg.solve(rows, rotated[..., None]))[..., 0]
        return {"theta": theta, **self.hyperparameters(q)}


class Portfolio(Model):
    """`y` is (months, assets). The weights and A are integrated out, and the precision matrix is
    a Cholesky factor relative to the sample's, in units of its posterior spread."""

    def shapes(self):
        p = self.y.shape[1]
        return scale_shapes(self) | {"diagonal": (p,), "below": (p * (p - 1) // 2,)}

    def regression(self, q, w, xp, la):
        (T, p), root = self.y.shape, np.linalg.cholesky(np.cov(self.y.T))
        place = np.zeros((p, p), int)
        place[np.tril_indices(p, -1)] = 1 + np.arange(p * (p - 1) // 2)
        below = xp.concatenate([np.zeros(1), q["below"]])[place]
        B = below / T**0.5 + np.eye(p) * xp.exp(q["diagonal"] / (2 * T) ** 0.5)
        half = la.solve_triangular(B, root.T, lower=True)
        sigma = xp.dot(half.T, half)
        scale = xp.exp(w / 2) / xp.sqrt(xp.diagonal(sigma))
        L = la.cholesky(T * scale[:, None] * sigma * scale + np.eye(p), lower=True)
        h = la.solve_triangular(L, scale * self.y.sum(0), lower=True)
        return xp.dot(np.linalg.inv(root).T, B), scale, L, h

    def log_density(self, q, xp, la, softplus, gammaln):
        T, p = self.y.shape
        w, lp = self.scales(q, xp, softplus, gammaln)
        factor, _, L, h = self.regression(q, w, xp, la)
        lp += xp.sum((T + p + 1 - np.arange(p)) * q["diagonal"]) / (2 * T) ** 0.5
        lp -= xp.sum(xp.dot(np.linalg.cholesky(self.y.T @ self.y).T, factor) ** 2) / 2
        lp -= (p + 1) / 2 * xp.sum(xp.log(xp.sum(factor**2, axis=1)))
        return lp - xp.sum(xp.log(xp.diagonal(L))) + xp.sum(h**2) / 2

    def complete(self, q, rng):
        theta = self.log_variances(q)
        for i, w in enumerate(theta):
            _, scale, L, h = self.regression({k: v[i] for k, v in q.items()}, w, np, linalg)
            theta[i] = scale * linalg.solve_triangular(L.T, h + rng.standard_normal(len(h)))
        return {"theta": theta, **self.hyperparameters(q)}
