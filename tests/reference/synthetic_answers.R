# Makes SYNTHETIC cohorts, and stores them with R's answers for test_synthetic_answers.py.
# Run from this folder: Rscript synthetic_answers.R
# Needs survival, cmprsk, pROC and jsonlite.

library(survival)
set.seed(1)

# A cohort has tied days, continuous times, or days turned into years through a difference of ages.
cohort <- function(kind, n = 48) {
  d <- data.frame(x1 = round(rnorm(n), 1), x2 = rbinom(n, 1, 0.5))
  d$time <- rexp(n, exp(0.5 * d$x1 - 0.4 * d$x2) / 6)
  d$time <- if (kind == "continuous") round(d$time + 0.01, 5) else ceiling(d$time)
  d$entry <- floor(d$time * runif(n) * rbinom(n, 1, 0.4))
  if (kind == "near_tied") {
    age <- sample(15000:30000, n)
    in_years <- function(days, age) (age + days) / 365.25 - age / 365.25
    d$time <- in_years(d$time, age)
    d$entry <- in_years(d$entry, rev(age))
  }
  d$cause <- sample(0:2, n, TRUE, c(0.3, 0.45, 0.25))
  d$event <- as.integer(d$cause > 0)
  d$group <- sample(1:3, n, TRUE)
  d$site <- sample(c("a", "b"), n, TRUE)
  d$sex <- sample(0:1, n, TRUE)
  d$family <- sample(1:16, n, TRUE)
  d$copies <- sample(1:3, n, TRUE)
  d$sampling <- round(runif(n, 0.2, 3), 1)
  d
}

# A design names the columns that radcheck's keyword arguments take.
designs <- list(
  plain = list(),
  copies = list(weights = "copies"),
  sampling = list(weights = "sampling"),
  late = list(entry = "entry"),
  late_sampling = list(entry = "entry", weights = "sampling"),
  strata = list(strata = c("site", "sex")),
  everything = list(entry = "entry", weights = "sampling", strata = "site", cluster = "family")
)

prepared <- function(d, design, event = d$event) {
  d$y <- if (is.null(design$entry)) Surv(d$time, event) else Surv(d$entry, d$time, event)
  d$w <- if (is.null(design$weights)) 1 else as.numeric(d[[design$weights]])
  d$s <- if (is.null(design$strata)) 1 else interaction(d[design$strata], lex.order = TRUE)
  d$id <- if (is.null(design$cluster)) seq_len(nrow(d)) else d[[design$cluster]]
  d
}
is_sampled <- function(d) any(d$w %% 1 != 0)
with_strata <- function(formula, design) {
  if (is.null(design$strata)) formula else update(formula, ~ . + strata(s))
}
# Formulas are evaluated with the data in place, so that residuals can find it again.
fitted <- function(f, formula, d, ...) do.call(f, list(formula, data = d, weights = d$w, ...))
quantiles <- function(fit) lapply(quantile(fit, c(0.1, 0.25, 0.5, 0.75, 0.9)), unname)

kaplan_meier <- function(d, design) {
  d <- prepared(d, design)
  curve <- function(limits) {
    fitted(survfit, y ~ 1, d, id = d$id, robust = is_sampled(d), conf.type = limits)
  }
  fit <- curve("log")
  at <- summary(fit, censored = TRUE)
  horizon <- median(d$time)
  mean <- summary(fit, rmean = horizon)$table
  list(
    time = at$time, at_risk = at$n.risk, survival = at$surv, se = at$std.err,
    limits = lapply(list(log = fit, `log-log` = curve("log-log")), function(each) {
      list(lower = each$lower, upper = each$upper, quantiles = quantiles(each))
    }),
    horizon = horizon, mean = mean[["rmean"]],
    # R treats sampling weights as counts in this error. Its own influences give the jackknife.
    mean_se = if (!is_sampled(d)) mean[["se(rmean)"]] else {
      sqrt(sum((d$w * residuals(fit, times = horizon, type = "rmst", weighted = FALSE))^2))
    }
  )
}

nelson_aalen <- function(d, design) {
  lapply(list(together = 1, split = 2), function(ctype) {
    fit <- survfit(y ~ 1, prepared(d, design), ctype = ctype, robust = FALSE)
    list(time = fit$time, hazard = fit$cumhaz, se = fit$std.chaz)
  })
}

logrank <- function(d, design) {
  d <- prepared(d, design)
  score <- function(d, ...) {
    fitted(coxph, with_strata(y ~ factor(group), design), d, iter.max = 0, ...)
  }
  if (is_sampled(d)) {
    return(list(statistic = c(score(d, ties = "breslow", cluster = d$id)$rscore)))
  }
  # survdiff takes no late entry. The score test of the exact partial likelihood is the same test.
  if (!is.null(design$entry)) return(list(statistic = score(d, ties = "exact")$score))
  test <- function(rho) {
    survdiff(with_strata(y ~ group, design), d[rep(seq_len(nrow(d)), d$w), ], rho = rho)
  }
  list(statistic = test(0)$chisq, variance = test(0)$var, peto = test(1)$chisq)
}

cox_fit <- function(d, design, ties) {
  robust <- is_sampled(d) || !is.null(design$cluster)
  fitted(
    coxph, with_strata(y ~ x1 + x2, design), d, ties = ties, cluster = if (robust) d$id,
    robust = robust, model = TRUE, control = coxph.control(eps = 1e-14, toler.chol = 1e-15)
  )
}

cox <- function(d, design, ties) {
  d <- prepared(d, design)
  fit <- cox_fit(d, design, ties)
  exit <- fit$y[, ncol(fit$y) - 1]
  # R lists events by stratum and then by time. radcheck lists them by time and then by row.
  rows <- Filter(function(row) d$event[row] == 1, order(d$s, exit))
  in_order <- order(exit[rows], rows)
  baseline <- basehaz(fit, centered = FALSE)
  if (!is.null(design$strata)) baseline <- baseline[as.integer(baseline$strata) == 2, ]
  list(
    coef = unname(fit$coefficients), covariance = fit$var, loglik = fit$loglik,
    score = fit$score, martingale = unname(residuals(fit)), event_times = exit[rows][in_order],
    schoenfeld = unname(residuals(fit, "schoenfeld", weighted = FALSE)[in_order, ]),
    baseline = list(time = baseline$time, hazard = baseline$hazard),
    zph = sapply(c("km", "rank", "identity", "log"), simplify = FALSE, function(transform) {
      unname(cox.zph(fit, transform)$table[, "chisq"])
    })
  )
}

cause_specific_cox <- function(d, design) {
  fit <- cox_fit(prepared(d, design, d$cause == 2), design, "efron")
  list(coef = unname(fit$coefficients), covariance = fit$var)
}

pairs <- function(d, design, ...) {
  d <- prepared(d, design)
  fit <- fitted(concordance, with_strata(y ~ x1, design), d, cluster = d$id, reverse = TRUE, ...)
  list(value = fit$concordance, se = sqrt(c(fit$var)), counts = unname(colSums(rbind(fit$count))))
}

# cmprsk compares times exactly, so it is given those that survival has tied.
competing_risks <- function(d) {
  time <- aeqSurv(Surv(d$time, d$event))[, 1]
  fit <- survfit(Surv(time, factor(cause)) ~ 1, d)
  aalen <- cmprsk::timepoints(cmprsk::cuminc(time, d$cause), fit$time)
  gray <- function(...) unname(cmprsk::cuminc(time, d$cause, d$group, ...)$Tests[, "stat"])
  model <- cmprsk::crr(time, d$cause, d[c("x1", "x2")], gtol = 1e-13, maxiter = 50)
  list(
    time = fit$time, incidence = fit$pstate[, 2], se = fit$std.err[, 2],
    aalen_se = unname(sqrt(aalen$var[1, ])),
    gray = gray(), gray_rho = gray(rho = 1), gray_strata = gray(strata = paste(d$site, d$sex)),
    fine_gray = list(coef = unname(model$coef), covariance = model$var, loglik = model$loglik)
  )
}

auc <- function(y, scores, baseline) {
  curve <- function(x) pROC::roc(y, x, levels = 0:1, direction = "<")
  test <- suppressWarnings(pROC::roc.test(curve(scores), curve(baseline), method = "delong"))
  list(
    y = y, scores = scores, baseline = baseline, p = test$p.value, difference = c(test$conf.int),
    limits = suppressWarnings(as.numeric(pROC::ci.auc(curve(scores), method = "delong")))
  )
}

answers <- function(kind) {
  d <- cohort(kind)
  each <- function(f, names, ...) lapply(designs[names], function(design) f(d, design, ...))
  fits <- if (kind == "tied") names(designs) else c("plain", "everything")
  curves <- if (kind == "continuous") "plain" else names(designs)[1:5]
  list(
    data = as.list(d),
    kaplan_meier = each(kaplan_meier, curves),
    nelson_aalen = each(nelson_aalen, c("plain", "late")),
    logrank = each(logrank, names(designs)[1:6]),
    efron = each(cox, fits, "efron"),
    breslow = each(cox, fits, "breslow"),
    cause_specific_cox = each(cause_specific_cox, names(designs)),
    harrell = each(pairs, names(designs)),
    horizon = each(pairs, names(designs), ymax = sort(d$time)[30]),
    uno = each(pairs, names(designs)[1:3], timewt = "n/G2"),
    competing_risks = competing_risks(d)
  )
}

small_weighted_sample <- function(...) {
  n <- sample(5:14, 1)
  d <- list(time = sample(12, n, TRUE), event = rbinom(n, 1, 0.6), w = sample(2:30, n, TRUE) / 10)
  c(d, quantiles(survfit(Surv(time, event) ~ 1, d, weights = w)))
}

y <- rep(0:1, 20)
packages <- c("base", "survival", "cmprsk", "pROC")
jsonlite::write_json(
  list(
    about = "Synthetic data and R's answers, written by synthetic_answers.R. No real patients.",
    versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
    designs = designs,
    cohorts = sapply(c("tied", "near_tied", "continuous"), answers, simplify = FALSE),
    quantiles = lapply(1:200, small_weighted_sample),
    auc = list(
      continuous = auc(y, round(rnorm(40, y), 4), round(rnorm(40, y / 2), 4)),
      tied = auc(y, round(rnorm(40, y)), rbinom(40, 1, 0.3 + y / 3)),
      perfect_against_constant = auc(y, y, 0 * y + 1),
      same_ranking = auc(y, 1:40, 2 * (1:40))
    )
  ),
  "synthetic_answers.json", digits = I(17), auto_unbox = TRUE, na = "null"
)
