# Writes models.json: R's results for the models of cases.R. Run it from this folder: Rscript models.R
source("cases.R")
TIGHT <- 1e-14

# Levels are pinned to betahat's order, which ignores case and the locale.
load_data <- function(case) {
  d <- read.csv(sprintf("data/%s.csv", case$data), na.strings = "")
  for (name in names(d)[sapply(d, is.character)]) {
    levels <- unique(na.omit(d[[name]]))
    d[[name]] <- factor(d[[name]], levels[order(tolower(levels), levels, method = "radix")])
  }
  for (name in names(case$options$ref)) d[[name]] <- relevel(d[[name]], case$options$ref[[name]])
  if (!is.null(case$options$event)) {
    response <- all.vars(as.formula(case$formula))[1]
    d[[response]] <- as.numeric(d[[response]] == case$options$event)
  }
  d
}

weights_of <- function(case, d) if (!is.null(case$options$weights)) d[[case$options$weights]]

fit_model <- function(case, d, epsilon = 1e-8) {
  arguments <- list(as.formula(case$formula), data = d, weights = weights_of(case, d), na.action = na.exclude)
  if (case$family == "lm") return(do.call(lm, arguments))
  family <- do.call(sub("gamma", "Gamma", case$family), as.list(case$options$link))
  fit <- do.call(glm, c(arguments, list(family = family, epsilon = epsilon, maxit = 100)))
  if (!fit$converged) stop("no convergence: ", case$data, ", ", case$formula)
  fit
}

is_glm <- function(fit) inherits(fit, "glm")
columns <- function(matrix, names) setNames(lapply(seq_along(names), function(j) I(unname(matrix[, j]))), names)
limits <- function(matrix) columns(matrix, c("lower", "upper"))
summarise <- function(fit) suppressWarnings(summary(fit)) # it warns of zero weights

coefficient_table <- function(fit) {
  table <- coef(summarise(fit))
  table <- table[match(names(coef(fit)), rownames(table)), , drop = FALSE] # NA where aliased
  columns(table, c("estimate", "std_error", "statistic", "p_value"))
}

statistics <- function(case, d, fit) {
  s <- summarise(fit)
  # glm's likelihood counts rows of zero weight (its gaussian AIC is then infinite), so it comes from a fit without them.
  w <- weights_of(case, d)
  counted <- if (is_glm(fit) && any(w == 0, na.rm = TRUE)) fit_model(case, d[w > 0, ]) else fit
  all <- list(
    nobs = nobs(fit), df_residual = df.residual(fit), deviance = deviance(fit),
    log_likelihood = c(logLik(counted)), aic = AIC(counted), bic = BIC(counted)
  )
  if (is_glm(fit)) {
    return(c(all, list(
      null_deviance = fit$null.deviance, df_null = fit$df.null, dispersion = s$dispersion, iterations = fit$iter
    )))
  }
  all <- c(all, list(sigma = s$sigma, r_squared = s$r.squared, adj_r_squared = s$adj.r.squared))
  f <- unname(s$fstatistic)
  if (is.null(f)) all else c(all, list(f_statistic = f[1], f_p_value = pf(f[1], f[2], f[3], lower.tail = FALSE)))
}

# Where `excess(j, value)`, zero at the estimate, reaches `quantile` on each side of each coefficient.
solve_limits <- function(estimates, errors, quantile, excess) {
  t(sapply(seq_along(estimates), function(j) sapply(c(-1, 1), function(side) {
    gap <- function(steps) excess(j, estimates[j] + side * steps * errors[j]) - quantile^2
    steps <- uniroot(gap, c(0.8, 1.2) * quantile, extendInt = "upX", tol = 1e-12)$root
    estimates[j] + side * steps * errors[j]
  })))
}

intervals <- function(fit) {
  if (!is_glm(fit)) return(list(wald = limits(confint(fit))))
  dispersion <- summarise(fit)$dispersion
  quantile <- if (fit$family$family %in% c("binomial", "poisson")) qnorm(0.975) else qt(0.975, fit$df.residual)
  errors <- sqrt(diag(vcov(fit)))
  x <- model.matrix(fit)
  offset <- if (is.null(fit$offset)) 0 else fit$offset
  excess <- function(j, value) {
    held <- glm.fit(
      x[, -j, drop = FALSE], fit$y, fit$prior.weights, etastart = fit$linear.predictors,
      offset = offset + value * x[, j], family = fit$family, control = fit$control
    )
    (held$deviance - fit$deviance) / dispersion
  }
  suppressWarnings(list(
    wald = limits(coef(fit) + outer(errors, c(-1, 1) * quantile)),
    spline = limits(suppressMessages(confint(fit))),
    profile = limits(solve_limits(coef(fit), errors, quantile, excess))
  ))
}

# Three new rows, each column's values taken from different rows of the data.
new_rows <- function(d, fit) {
  complete <- na.omit(d[all.vars(delete.response(terms(fit)))])
  picked <- Map(function(column, j) column[(c(1, 11, 23) + 2 * j) %% length(column) + 1], complete, seq_along(complete))
  data.frame(picked)
}

predictions <- function(fit, new) {
  p <- predict(fit, new, type = "response", se.fit = TRUE)
  result <- list(new = lapply(new, I), estimate = I(unname(p$fit)), std_error = I(unname(p$se.fit)))
  if (is_glm(fit)) return(c(result, list(link = I(unname(predict(fit, new))))))
  kinds <- c("confidence", if (is.null(weights(fit))) "prediction")
  c(result, list(intervals = sapply(kinds, function(k) limits(predict(fit, new, interval = k)[, -1]), simplify = FALSE)))
}

# The first two and the last of the rows that count, and the first dropped row if there is one.
some_residuals <- function(case, d, fit) {
  w <- weights_of(case, d)
  used <- setdiff(if (is.null(w)) seq_len(nrow(d)) else which(w > 0), fit$na.action)
  rows <- c(head(used, 2), tail(used, 1), head(unname(c(fit$na.action)), 1))
  kinds <- c("deviance", "pearson", "response", "working")
  list(
    rows = I(rows - 1), fitted = I(unname(fitted(fit)[rows])),
    kinds = sapply(kinds, function(kind) I(unname(residuals(fit, kind)[rows])), simplify = FALSE)
  )
}

heading <- function(case) case[c("data", "formula", "family", if (length(case$options)) "options")]

record <- function(case) {
  d <- load_data(case)
  fit <- fit_model(case, d)
  result <- list(terms = I(names(coef(fit))), table = coefficient_table(fit), statistics = statistics(case, d, fit))
  # glm ties its rank tolerance to epsilon, so a tight fit would miss the aliasing.
  if (anyNA(coef(fit))) return(c(heading(case), result))
  tight <- fit_model(case, d, TIGHT)
  if (is_glm(fit)) result$tight_table <- coefficient_table(tight)
  if (case$more) {
    result$confint <- intervals(tight)
    result$predictions <- predictions(tight, new_rows(d, tight))
    result$residuals <- some_residuals(case, d, tight)
  }
  c(heading(case), result)
}

record_firth <- function(case) {
  d <- load_data(case)
  fit <- do.call(logistf::logistf, list(
    as.formula(case$formula), data = d, weights = weights_of(case, d),
    control = logistf::logistf.control(maxit = 5000, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10),
    plcontrol = logistf::logistpl.control(maxit = 5000, lconv = 1e-10, xconv = 1e-10)
  ))
  table <- cbind(coef(fit), sqrt(diag(vcov(fit))), fit$ci.lower, fit$ci.upper, fit$prob)
  c(heading(case), list(terms = I(names(coef(fit)))), columns(table, c("estimate", "std_error", "lower", "upper", "p_value")))
}

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(11), na = "null")
lines <- function(cases, record) paste(sapply(cases, function(case) json(record(case))), collapse = ",\n")
packages <- sapply(c("MASS", "logistf", "jsonlite"), function(p) format(packageVersion(p)), simplify = FALSE)
options(warn = 1)
writeLines(sprintf(
  '{"versions":%s,\n"models":[\n%s],\n"firth":[\n%s]}',
  json(c(list(R = R.version.string), packages)), lines(cases, record), lines(firth_cases, record_firth)
), "models.json")
