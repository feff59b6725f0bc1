# Writes expected.json. Run from this folder: Rscript expected.R
library(jsonlite)
data <- function(name) read.csv(file.path("../../oracle/data", paste0(name, ".csv")))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
along <- function(x) seq(min(x), max(x), length.out = 201)[seq(1, 201, by = 50)]
band <- function(m, new, quantile = qnorm(0.975)) {
  p <- predict(m, new, se.fit = TRUE)
  lapply(list(mean = 0, lower = -1, upper = 1), function(s) family(m)$linkinv(p$fit + s * quantile * p$se.fit))
}
checks <- function(m) list(
  eta = predict(m), residual = residuals(m, "deviance"), standardized = rstandard(m),
  pearson = if (inherits(m, "glm")) rstandard(m, type = "pearson") else rstandard(m),
  leverage = hatvalues(m), cook = cooks.distance(m), normal = qnorm(ppoints(nobs(m)))
)

b <- data("birthwt")
births <- glm(low ~ poly(age, 2) * smoke + log(lwt) + race, binomial, b, control = tight)
plain <- glm(low ~ age + smoke, binomial, b, control = tight)
held <- function(smoke) data.frame(age = along(b$age), smoke = smoke, lwt = median(b$lwt), race = "white")
w <- data("warpbreaks")
breaks <- glm(breaks ~ wool + tension, poisson, w, control = tight)
i <- data("insurance")
claims <- glm(Claims ~ Age + offset(log(Holders)), poisson, i, control = tight)
cars <- data("mtcars")
linear <- lm(mpg ~ wt + factor(cyl), cars, weights = hp)
slopes <- coef(plain)[["age"]] + c(-0.03, 0.03)
group <- cut(fitted(births), quantile(fitted(births), 0:5 / 5), include.lowest = TRUE)

write_json(list(
  versions = list(R = R.version.string, jsonlite = as.character(packageVersion("jsonlite"))),
  births = list(no = band(births, held("no")), yes = band(births, held("yes"))),
  births_checks = checks(births),
  births_groups = list(predicted = c(tapply(fitted(births), group, mean)), observed = c(tapply(b$low, group, mean))),
  low_by_race = as.list(tapply(b$low, b$race, mean)),
  breaks = band(breaks, data.frame(wool = "B", tension = c("H", "L", "M")), qnorm(0.95)),
  breaks_checks = checks(breaks),
  claims = as.list(setNames(
    predict(claims, data.frame(Age = unique(i$Age), Holders = median(i$Holders)), type = "response"), unique(i$Age)
  )),
  linear = band(linear, data.frame(wt = along(cars$wt), cyl = 8), qt(0.975, df.residual(linear))),
  linear_checks = checks(linear),
  linear_limits = unname(cbind(coef(linear), confint(linear))[-1, ]),
  profile = list(values = slopes, roots = c(-1, 1) * sqrt(sapply(slopes, function(s) {
    deviance(glm(low ~ smoke + offset(s * age), binomial, b, control = tight)) - deviance(plain)
  })))
), "expected.json", digits = 10, auto_unbox = TRUE)
