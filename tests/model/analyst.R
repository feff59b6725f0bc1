# Writes analyst.json: marginal effects, tables of odds ratios, hold-outs and validation, from R.
# Run it from the repository's root, with betahat's Python on the path: Rscript tests/model/analyst.R
# Python supplies only which rows are in each fold or sample.
case <- function(data, formula, family = "binomial", ..., extra = list()) {
  c(list(data = data, formula = formula, family = family, options = list(...)), extra)
}

load_data <- function(case) {
  d <- read.csv(sprintf("tests/oracle/data/%s.csv", case$data), na.strings = "")
  for (name in names(d)[sapply(d, is.character)]) {
    levels <- unique(na.omit(d[[name]]))
    d[[name]] <- factor(d[[name]], levels[order(tolower(levels), levels, method = "radix")])
  }
  if (!is.null(case$options$event)) {
    response <- all.vars(as.formula(case$formula))[1]
    d[[response]] <- as.numeric(d[[response]] == case$options$event)
  }
  d$.w <- if (is.null(case$options$weights)) 1 else d[[case$options$weights]]
  d
}

complete <- function(case, d) d[complete.cases(d[c(all.vars(as.formula(case$formula)), ".w")]), ]

fit_model <- function(case, d, formula = as.formula(case$formula)) {
  if (case$family == "lm") return(do.call(lm, list(formula, d, weights = d$.w)))
  family <- do.call(sub("gamma", "Gamma", case$family), as.list(case$options$link))
  arguments <- list(formula, family, d, weights = d$.w, epsilon = 1e-14, maxit = 200)
  # The second fit takes its covariance at the maximum, not one step before it.
  do.call(glm, c(arguments, list(start = coef(do.call(glm, arguments)))))
}

covariance <- function(case, fit, d) {
  if (!is.null(case$cluster)) return(sandwich::vcovCL(fit, d[[case$cluster]]))
  if (is.null(case$vcov)) vcov(fit) else sandwich::vcovHC(fit, case$vcov)
}

effects <- function(case) {
  d <- complete(case, load_data(case))
  d <- d[d$.w > 0, ]
  fit <- fit_model(case, d)
  d$.repeats <- if (grepl("binomial", case$family)) weights(fit) else 1
  found <- marginaleffects::avg_slopes(
    fit, newdata = d, wts = ".repeats", vcov = covariance(case, fit, d), type = "response",
    numderiv = "richardson"
  )
  kept <- found[!found$term %in% case$offset, ]
  table <- with(kept, data.frame(
    term, contrast, estimate, std_error = std.error, p_value = p.value, lower = conf.low, upper = conf.high
  ))
  c(case, list(table = table))
}

# Exact profile limits: where the deviance, with the coefficient held by an offset, has risen by chi-squared.
profile_limits <- function(fit, j) {
  x <- model.matrix(fit)
  rise <- function(b) {
    held <- glm.fit(x[, -j, drop = FALSE], fit$y, weights(fit), offset = b * x[, j], family = binomial(),
                    control = list(epsilon = 1e-14, maxit = 100))
    held$deviance - deviance(fit) - qchisq(0.95, 1)
  }
  sapply(c(-3, 3), function(k) uniroot(rise, coef(fit)[j] + c(0, k) * sqrt(vcov(fit)[j, j]), tol = 1e-13)$root)
}

ratios <- function(case, fit, d) {
  robust <- !is.null(case$vcov)
  v <- covariance(case, fit, d)
  tests <- if (robust) car::Anova(fit, vcov. = v, test.statistic = "Wald") else car::Anova(fit)
  do.call(rbind, lapply(seq_along(coef(fit))[-1], function(j) {
    limits <- if (robust) coef(fit)[j] + qnorm(c(0.025, 0.975)) * sqrt(v[j, j]) else profile_limits(fit, j)
    x <- model.matrix(fit)
    w <- weights(fit) * (if (all(x[, j] %in% 0:1)) x[, j] else 1)
    data.frame(
      term = names(coef(fit))[j], odds_ratio = exp(coef(fit)[[j]]), lower = exp(limits[1]), upper = exp(limits[2]),
      p_value = tests[attr(x, "assign")[j], ncol(tests)], n = sum(w), events = sum(w * fit$y)
    )
  }))
}

odds <- function(case) {
  d <- complete(case, load_data(case))
  fit <- fit_model(case, d)
  alone <- function(term) fit_model(case, d, reformulate(term, formula(fit)[[2]]))
  crude <- lapply(grep(":", labels(terms(fit)), invert = TRUE, value = TRUE), function(t) ratios(case, alone(t), d))
  c(case, list(adjusted = ratios(case, fit, d), crude = do.call(rbind, crude)))
}

# One row for each trial of a binomial model, with its outcome in .y.
units <- function(case, d, n = NULL, y = NULL) {
  if (is.null(y)) {
    y <- model.response(model.frame(as.formula(case$formula), d))
    n <- d$.w * (if (is.matrix(y)) rowSums(y) else 1)
    y <- if (is.matrix(y)) y[, 1] / rowSums(y) else if (is.factor(y)) as.numeric(y) - 1 else y
  }
  if (case$family != "binomial") return(transform(d, .y = y, .w = n)[n > 0, ])
  events <- round(n * y)
  rbind(transform(d, .y = 1, .w = 1)[rep(seq_along(n), events), ], transform(d, .y = 0, .w = 1)[rep(seq_along(n), n - events), ])
}

fit_units <- function(case, u) fit_model(case, u, update(as.formula(case$formula), .y ~ .))
scored <- function(fit, u) data.frame(y = u$.y, p = predict(fit, u, type = "response"), w = u$.w)
curve_of <- function(s) pROC::roc(s$y, round(s$p, 12), direction = "<", quiet = TRUE)

metrics <- function(case, s) {
  if (case$family != "binomial") {
    squares <- weighted.mean((s$y - s$p)^2, s$w)
    spread <- weighted.mean((s$y - weighted.mean(s$y, s$w))^2, s$w)
    return(c(rmse = sqrt(squares), mae = weighted.mean(abs(s$y - s$p), s$w), r_squared = 1 - squares / spread))
  }
  line <- coef(glm(y ~ qlogis(p), binomial, s, epsilon = 1e-14))
  stopifnot(abs(rms::val.prob(s$p, s$y, pl = FALSE)[["Slope"]] - line[[2]]) < 1e-3)
  c(auc = as.numeric(curve_of(s)$auc), brier = mean((s$y - s$p)^2),
    calibration_intercept = line[[1]], calibration_slope = line[[2]])
}

# Every third row is held out.
holdout <- function(case) {
  d <- load_data(case)
  held <- seq_len(nrow(d)) %% 3 == 0
  training <- units(case, complete(case, d[!held, ]))
  fit <- fit_units(case, training)
  s <- scored(fit, units(case, complete(case, d[held, ])))
  found <- as.list(metrics(case, s))
  if (case$family == "binomial") {
    curve <- curve_of(s)
    best <- pROC::coords(curve_of(scored(fit, training)), "best", best.method = "youden")$threshold[1]
    found <- c(found, list(
      auc_lower = pROC::ci.auc(curve)[1], auc_upper = pROC::ci.auc(curve)[3], n = nrow(s), threshold = best,
      ks = max(abs(curve$sensitivities + curve$specificities - 1)), tp = sum(s$y[s$p > best]),
      calibration_in_the_large = coef(glm(y ~ offset(qlogis(p)), binomial, s, epsilon = 1e-14))[[1]]
    ))
  }
  c(case, list(statistics = found))
}

validation <- function(case) {
  d <- complete(case, load_data(case))
  d <- d[d$.w > 0, ]
  draws <- jsonlite::fromJSON(system2("python", c("-m", "tests.model.analyst"), TRUE, input = json(case)), FALSE)
  rows <- function(draw) units(case, d, unlist(draw$weights), unlist(draw$y))
  all <- units(case, d)
  apparent <- metrics(case, scored(fit_units(case, all), all))
  kfold <- sapply(draws$kfold, function(folds) {
    metrics(case, do.call(rbind, lapply(folds, function(f) scored(fit_units(case, rows(f$training)), rows(f$test)))))
  })
  optimism <- sapply(draws$bootstrap, function(draw) {
    fit <- fit_units(case, rows(draw))
    metrics(case, scored(fit, rows(draw))) - metrics(case, scored(fit, all))
  })
  c(case, lapply(list(apparent = apparent, kfold = rowMeans(kfold), bootstrap = apparent - rowMeans(optimism)), as.list))
}

effect_cases <- list(
  case("birthwt", "low ~ age + lwt + race + smoke + ht + ui"),
  case("birthwt", "low ~ age * smoke + log(lwt) * race + I(age^2) + ui:age", extra = list(vcov = "HC3")),
  case("birthwt", "low ~ poly(age, 3) + scale(lwt) + smoke * ui", link = "probit"),
  case("birthwt", "bwt ~ 0 + race + sqrt(lwt) + I(age / lwt) + pmax(age - 25.5, 0)", "lm", extra = list(cluster = "ftv")),
  case("survey", "Sex ~ Wr.Hnd * Exer + Pulse", event = "Male", link = "cloglog"),
  case("esoph", "cbind(ncases, ncontrols) ~ agegp + alcgp + tobgp"),
  case("titanic", "Survived ~ Class * Sex + Age", weights = "Freq"),
  case("airquality", "Ozone ~ Solar.R + Wind * Temp + factor(Month)", "lm", weights = "Day"),
  case("airquality", "Ozone ~ Wind + Temp + factor(Month)", "gamma", link = "log"),
  case("cats", "Hwt ~ Bwt + Sex", "gamma"),
  case("insurance", "Claims ~ factor(District) + Group + Age + offset(log(Holders))", "poisson", extra = list(offset = "Holders")),
  case("insurance", "Claims ~ Group + log(Holders) + offset(log(Holders))", "quasipoisson"),
  case("mtcars", "carb ~ hp + am * wt", "poisson", link = "sqrt"),
  case("mtcars", "mpg ~ factor(cyl) * wt + poly(hp / 100, 2, raw = TRUE)", "gaussian", link = "log")
)
odds_cases <- list(
  case("birthwt", "low ~ age + lwt + race + smoke + ht + ui"),
  case("birthwt", "low ~ age + race * smoke"),
  case("birthwt", "low ~ lwt + race + smoke", extra = list(vcov = "HC1")),
  case("survey", "Sex ~ Height + Pulse + Exer", event = "Male"),
  case("esoph", "cbind(ncases, ncontrols) ~ alcgp + tobgp"),
  case("titanic", "Survived ~ Class + Sex + Age", weights = "Freq")
)
judged_cases <- list(
  case("birthwt", "low ~ age + lwt + race + smoke"),
  case("pima", "type ~ glu + bp + bmi + age"),
  case("esoph", "cbind(ncases, ncontrols) ~ alcgp + tobgp"),
  case("titanic", "Survived ~ Class + Sex", weights = "Freq"),
  case("airquality", "Ozone ~ Solar.R + Wind + factor(Month)", "lm", weights = "Day"),
  case("quine", "Days ~ Eth + Sex + Age", "poisson"),
  case("cats", "Hwt ~ Bwt * Sex", "lm")
)

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(11), na = "null")
lines <- function(cases, record) paste(sapply(cases, function(case) json(record(case))), collapse = ",\n")
packages <- sapply(c("marginaleffects", "sandwich", "car", "pROC", "rms"), function(p) format(packageVersion(p)), simplify = FALSE)
writeLines(sprintf(
  '{"versions":%s,\n"effects":[\n%s],\n"odds":[\n%s],\n"holdout":[\n%s],\n"validation":[\n%s]}',
  json(c(list(R = R.version.string), packages)), lines(effect_cases, effects), lines(odds_cases, odds),
  lines(judged_cases, holdout), lines(judged_cases, validation)
), "tests/model/analyst.json")
