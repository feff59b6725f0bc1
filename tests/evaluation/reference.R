# Writes reference.json. Run from this folder: Rscript reference.R
# Data: birthwt, Pima.tr and Pima.te (MASS), aSAH (pROC), esoph (datasets), and the tutorial's
# two examples (Montgomery, Peck and Vining). Whole-number weights are expanded into repeated rows.
suppressMessages({library(pROC); library(caret); library(rms); library(jsonlite)})

tight <- glm.control(epsilon = 1e-14, maxit = 100)
fit <- function(formula, data) glm(formula, binomial, data, control = tight)
curve_of <- function(y, p) roc(y, p, levels = c(0, 1), direction = "<", quiet = TRUE)

# Hosmer and Lemeshow (1980): Pearson's statistic on the groups x 2 table.
hosmer <- function(y, p, breaks) {
  group <- droplevels(cut(p, unique(breaks), include.lowest = TRUE, dig.lab = 17))
  observed <- cbind(tapply(y, group, sum), tapply(1 - y, group, sum))
  expected <- cbind(tapply(p, group, sum), tapply(1 - p, group, sum))
  statistic <- sum((observed - expected)^2 / expected)
  groups <- nlevels(group)
  list(statistic = statistic, df = groups - 2, n = rowSums(observed), observed_events = observed[, 1],
       expected_events = expected[, 1], p_value = pchisq(statistic, groups - 2, lower.tail = FALSE),
       held_out_p_value = pchisq(statistic, groups, lower.tail = FALSE))
}

matrix_at <- function(y, p, threshold) {
  m <- confusionMatrix(factor(as.integer(p > threshold), 0:1), factor(y, 0:1), positive = "1")
  overall <- c(accuracy = "Accuracy", accuracy_lower = "AccuracyLower", accuracy_upper = "AccuracyUpper",
               no_information_rate = "AccuracyNull", accuracy_p_value = "AccuracyPValue", kappa = "Kappa",
               mcnemar_p_value = "McnemarPValue")
  by_class <- c(sensitivity = "Sensitivity", specificity = "Specificity", ppv = "Pos Pred Value",
                npv = "Neg Pred Value", prevalence = "Prevalence", detection_rate = "Detection Rate",
                detection_prevalence = "Detection Prevalence", balanced_accuracy = "Balanced Accuracy", f1 = "F1")
  list(threshold = threshold, tn_fp_fn_tp = as.vector(m$table),
       statistics = as.list(setNames(c(m$overall[overall], m$byClass[by_class]), names(c(overall, by_class)))))
}

deciles <- function(y, p) {
  group <- factor(findInterval(p, quantile(p, 1:9 / 10), left.open = TRUE))
  n <- as.vector(table(group))
  events <- as.vector(tapply(y, group, sum))
  limits <- mapply(function(x, n) binom.test(x, n)$conf.int, events, n)
  list(n = n, events = events, predicted = as.vector(tapply(p, group, mean)),
       observed_lower = limits[1, ], observed_upper = limits[2, ])
}

comparison <- function(a, b, paired) {
  test <- suppressWarnings(roc.test(a, b, method = "delong", paired = paired))
  list(statistic = unname(test$statistic), p_value = test$p.value, interval = as.vector(test$conf.int))
}

analyse <- function(y, p, rival, w = rep(1, length(y))) {
  # Rounding makes ties of the fitted values that differ only in their last bits.
  inputs <- list(observed = y, predicted = unname(round(p, 10)), rival = unname(round(rival, 10)), weights = w)
  y <- rep(y, w); p <- rep(inputs$predicted, w); rival <- rep(inputs$rival, w)
  r <- curve_of(y, p)
  best <- function(...) min(coords(r, "best", ret = "threshold", ...)$threshold)
  validation <- val.prob(p, y, pl = FALSE)
  c(inputs, list(
    auc = as.numeric(r$auc), interval = as.numeric(ci.auc(r))[-2],
    interval_80 = as.numeric(ci.auc(r, conf.level = 0.8))[-2], gini = unname(validation["Dxy"]),
    ks = unname(suppressWarnings(ks.test(p[y == 1], p[y == 0]))$statistic),
    thresholds = r$thresholds[is.finite(r$thresholds)], sensitivity = r$sensitivities, specificity = r$specificities,
    youden = best(), costly_misses = best(best.weights = c(3.7, mean(y))),
    confusion = lapply(c(0.3, 0.5), matrix_at, y = y, p = p),
    hosmer = list(quantile_10 = hosmer(y, p, quantile(p, 0:10 / 10)), quantile_7 = hosmer(y, p, quantile(p, 0:7 / 7)),
                  fixed_10 = hosmer(y, p, 0:10 / 10)),
    brier = unname(validation["Brier"]), intercept = unname(validation["Intercept"]), slope = unname(validation["Slope"]),
    in_the_large = unname(coef(fit(y ~ offset(qlogis(p)), data.frame(y, p)))),
    deciles = deciles(y, p), quartiles = unname(quantile(qlogis(p))),
    paired = comparison(r, curve_of(y, rival), TRUE), unpaired = comparison(r, curve_of(y, rival), FALSE)))
}
in_sample <- function(y, full, reduced, data) analyse(y, fitted(fit(full, data)), fitted(fit(reduced, data)))

homes <- read.csv("../../src/betahat/datasets/homes.csv")
cars <- read.csv("../../src/betahat/datasets/cars.csv")
birthwt <- MASS::birthwt
data(aSAH)
pima <- function(formula) predict(fit(formula, MASS::Pima.tr), MASS::Pima.te, type = "response")
cancer <- function(formula) rep(fitted(fit(formula, esoph)), 2)
cases <- list(
  homes = in_sample(homes$y, y ~ x, y ~ I(x > 42500), homes),
  cars = in_sample(cars$y, y ~ x1 + x2, y ~ x2, cars),
  birthwt = in_sample(birthwt$low, low ~ factor(race) + smoke + ui, low ~ lwt, birthwt),
  asah = in_sample(as.integer(aSAH$outcome == "Poor"), outcome ~ s100b, outcome ~ ndka, aSAH),
  pima = analyse(as.integer(MASS::Pima.te$type == "Yes"), pima(type ~ glu + bmi + ped), pima(type ~ age)),
  esoph = analyse(rep(1:0, each = nrow(esoph)), cancer(cbind(ncases, ncontrols) ~ unclass(agegp) + unclass(alcgp)),
                  cancer(cbind(ncases, ncontrols) ~ tobgp), c(esoph$ncases, esoph$ncontrols)))

gaps <- with(cases$pima, list(a = replace(predicted, c(2, 30), NA), b = replace(rival, c(5, 30, 77), NA), y = observed))
packages <- c("pROC", "caret", "rms", "MASS")
write_json(list(
  versions = c(list(R = as.character(getRversion())), sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE)),
  cases = cases,
  birthwt_against_pima = with(cases, comparison(curve_of(birthwt$observed, birthwt$predicted), curve_of(pima$observed, pima$predicted), FALSE)),
  pima_with_gaps = with(gaps, comparison(curve_of(y, a), curve_of(y, b), TRUE))
), "reference.json", auto_unbox = TRUE, digits = NA)
