# Writes diagnostics.json: R's tests, robust errors and diagnostics. Run it from this folder: Rscript diagnostics.R
suppressMessages({library(car); library(sandwich); library(lmtest)})

case <- function(data, family, formula, smaller, cluster, hypothesis, weights = NULL, link = NULL) {
  Filter(Negate(is.null), as.list(environment()))
}
cases <- list(
  case("birthwt", "lm", "bwt ~ age + lwt + race * smoke", "bwt ~ age + race", "ftv", c("age = lwt", "2*smokeyes + raceother = 1")),
  case("airquality", "lm", "Ozone ~ Solar.R + poly(Wind, 2) + Temp", "Ozone ~ Solar.R + Wind", "Day", "Solar.R - Temp = -2"),
  case("mtcars", "lm", "mpg ~ wt * hp + factor(cyl)", "mpg ~ wt", "carb", c("wt = 0", "hp = 0"), weights = "gear"),
  case("survey", "lm", "Pulse ~ Height + Exer + Sex", "Pulse ~ Height + Sex", "Wr.Hnd", "ExerNone = ExerSome", weights = "Wr.Hnd"),
  case("swiss", "lm", "Fertility ~ Agriculture + Education + Catholic", "Fertility ~ offset(-Education)", "Examination", "Catholic = 0.1"),
  case("warpbreaks", "lm", "breaks ~ 0 + tension + wool", "breaks ~ 1", "breaks", "tensionL = tensionM"),
  case("insectsprays", "lm", "count ~ spray", "count ~ 1", "count", "sprayC = sprayD"),
  case("airquality", "lm", "Temp ~ Wind + factor(Day)", "Temp ~ Wind", "Month", "Wind = -1"),
  case("birthwt", "binomial", "low ~ age + lwt + race * smoke + ht", "low ~ lwt + race", "age", c("raceother = racewhite", "age = 0")),
  case("pima", "binomial", "type ~ glu + bmi + bp + age", "type ~ bmi + bp", "npreg", "glu = bmi"),
  case("esoph", "binomial", "cbind(ncases, ncontrols) ~ agegp + alcgp", "cbind(ncases, ncontrols) ~ agegp", "tobgp", "(Intercept) = -7"),
  case("menarche", "binomial", "share ~ Age + I(Age^2)", "share ~ Age", "Total", "Age = 1", weights = "Total", link = "probit"),
  case("insurance", "poisson", "Claims ~ Group + Age + offset(log(Holders))", "Claims ~ Age + offset(log(Holders))", "District", "(Intercept) = -2"),
  case("quine", "quasipoisson", "Days ~ Eth * Age + Sex", "Days ~ Eth", "Days", c("EthN = SexM", "AgeF1 = AgeF2")),
  case("trees", "gamma", "Volume ~ log(Girth) + Height", "Volume ~ log(Girth)", "Height", "Height = 0")
)
# Fits with aliased columns or separation, of which only the tests of terms are recorded.
awkward <- list(
  list(data = "mtcars", family = "lm", formula = "mpg ~ wt + hp + I(wt + hp) + qsec"),
  list(data = "mtcars", family = "lm", formula = "mpg ~ factor(cyl) * factor(gear) + wt"),
  list(data = "birthwt", family = "binomial", formula = "low ~ age + lwt + I(age - lwt) + race"),
  list(data = "birthwt", family = "binomial", formula = "low ~ lwt + factor(ftv) + smoke"),
  list(data = "warpbreaks", family = "poisson", formula = "breaks ~ 0 + wool + tension")
)

load_data <- function(case) {
  d <- read.csv(sprintf("../oracle/data/%s.csv", case$data), na.strings = "")
  for (name in names(d)[sapply(d, is.character)]) {
    levels <- unique(na.omit(d[[name]]))
    d[[name]] <- factor(d[[name]], levels[order(tolower(levels), levels, method = "radix")])
  }
  d
}

fit_model <- function(case, d, formula = case$formula, epsilon = 1e-14) {
  arguments <- list(as.formula(formula), data = d, weights = if (!is.null(case$weights)) d[[case$weights]])
  if (case$family == "lm") return(do.call(lm, arguments))
  family <- do.call(sub("gamma", "Gamma", case$family), as.list(case$link))
  do.call(glm, c(arguments, list(family = family, control = glm.control(epsilon, 100))))
}

is_known <- function(case) case$family %in% c("binomial", "poisson")

term_tests <- function(case, fit) {
  terms <- attr(terms(fit), "term.labels")
  pick <- function(table, columns) {
    setNames(lapply(columns, function(j) I(as.data.frame(table)[match(terms, rownames(table)), j])), c("df", "size", "statistic", "p_value"))
  }
  if (case$family == "lm") return(list(sequential = pick(anova(fit), c(1, 2, 4, 5)), type2 = pick(Anova(fit), c(2, 1, 3, 4))))
  if (is_known(case)) return(list(sequential = pick(anova(fit, test = "LRT"), c(1, 2, 2, 5)), type2 = pick(Anova(fit), c(2, 1, 1, 3))))
  list(sequential = pick(anova(fit, test = "F"), c(1, 2, 5, 6)), type2 = pick(Anova(fit, test.statistic = "F"), c(2, 1, 3, 4)))
}

robust <- function(fit, covariance) {
  table <- coeftest(fit, covariance)
  list(std_error = I(table[, 2]), p_value = I(table[, 4]), lower = I(coefci(fit, vcov. = covariance)[, 1]), first_row = I(covariance[1, ]))
}

wald <- function(case, fit, ...) {
  test <- linearHypothesis(fit, case$hypothesis, ...)
  list(statistic = test[2, ncol(test) - 1], p_value = test[2, ncol(test)], gap = I(c(attr(test, "value"))), std_error = I(sqrt(diag(attr(test, "vcov")))))
}

# The same least squares without weights: each row times the root of its weight.
unweighted <- function(fit) {
  root <- if (is.null(weights(fit))) 1 else sqrt(weights(fit))
  y <- root * model.response(model.frame(fit))
  x <- root * model.matrix(fit)
  lm(y ~ 0 + x)
}

residual_tests <- function(fit) {
  plain <- unweighted(fit)
  x <- model.matrix(fit)
  # bptest reads weights as counts of rows, so it is given the weighted rows instead.
  columns <- list(y = model.response(model.frame(plain)), weighted = model.matrix(plain), x = x[, -1])
  pagan <- if (is.null(weights(fit))) bptest(fit) else bptest(y ~ 0 + weighted, ~x, data = data.frame(lapply(columns, I)))
  watson <- lapply(c(greater = "greater", `two-sided` = "two.sided", less = "less"), function(side) dwtest(plain, alternative = side, iterations = 200))
  shapiro <- shapiro.test(weighted.residuals(fit))
  list(
    breusch_pagan = unname(c(pagan$statistic, pagan$parameter, pagan$p.value)),
    durbin_watson = lapply(watson, function(test) unname(c(test$statistic, test$p.value))),
    autocorrelation = durbinWatsonTest(plain, simulate = FALSE)$r,
    shapiro = unname(c(shapiro$statistic, shapiro$p.value))
  )
}

record <- function(case) {
  d <- load_data(case)
  fit <- fit_model(case, d)
  rows <- as.integer(rownames(model.frame(fit)))
  cluster <- factor(d[rows, case$cluster])
  kinds <- setNames(nm = paste0("HC", 0:3))
  compared <- anova(fit_model(case, d[rows, ], case$smaller), fit, test = if (is_known(case)) "LRT" else "F")
  some <- unique(round(seq(1, length(rows), length.out = 12)))
  inflation <- if (length(attr(terms(fit), "term.labels")) > 1) suppressMessages(suppressWarnings(vif(fit)))
  c(case[names(case) != "hypothesis"], list(
    hypothesis = I(case$hypothesis),
    anova = term_tests(case, fit),
    compare = unname(unlist(compared[2, c("Df", if (is_known(case)) "Deviance" else "F", tail(names(compared), 1))])),
    robust = lapply(kinds, function(kind) robust(fit, vcovHC(fit, kind))),
    default_tolerance = I(sqrt(diag(vcovHC(fit_model(case, d, epsilon = 1e-8), "HC3")))),
    clustered = lapply(c(list(classical = NULL), kinds), function(kind) robust(fit, vcovCL(fit, cluster, type = kind))),
    wald = list(classical = wald(case, fit), HC3 = wald(case, fit, vcov. = vcovHC(fit))),
    influence = list(
      row = rows[some], leverage = hatvalues(fit)[some], cooks_distance = cooks.distance(fit)[some],
      standardized = rstandard(fit)[some], studentized = rstudent(fit)[some]
    ),
    heaviest = rows[order(-cooks.distance(fit))[1]]
  ), if (!is.null(inflation)) list(gvif = I(as.matrix(inflation)[, 1])), if (case$family == "lm") residual_tests(fit))
}

# glm's test for aliasing tightens with epsilon, and sees nothing at 1e-14.
record_awkward <- function(case) {
  fit <- suppressWarnings(fit_model(case, load_data(case), epsilon = 1e-10))
  c(case, list(anova = suppressMessages(suppressWarnings(term_tests(case, fit)))))
}

firth <- function() {
  d <- load_data(list(data = "birthwt"))
  control <- logistf::logistf.control(maxit = 5000, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10)
  fit <- logistf::logistf(low ~ lwt + race + smoke, d, control = control, pl = FALSE)
  tests <- lapply(list(2, 3:4, 5), function(held) logistf::logistftest(fit, test = held, control = control))
  list(statistic = sapply(tests, function(test) 2 * abs(diff(test$loglik))), p_value = sapply(tests, `[[`, "prob"))
}

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(11), na = "null")
lines <- function(cases, record) paste(sapply(cases, function(case) json(record(case))), collapse = ",\n")
packages <- sapply(c("car", "sandwich", "lmtest", "logistf"), function(p) format(packageVersion(p)), simplify = FALSE)
options(warn = 1)
writeLines(sprintf(
  '{"versions":%s,\n"firth":%s,\n"models":[\n%s],\n"awkward":[\n%s]}',
  json(c(list(R = R.version.string), packages)), json(firth()), lines(cases, record), lines(awkward, record_awkward)
), "diagnostics.json")
