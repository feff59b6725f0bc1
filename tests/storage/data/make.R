# What R gives for the models kept here as version 1 files. Run from this folder: Rscript make.R
# The files themselves are never written again: they stand for those that users already have.
read <- function(name) read.csv(file.path("../../oracle/data", paste0(name, ".csv")))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
births <- read("birthwt")
ships <- read("ships")
fits <- list(
  linear = list("birthwt", lm(bwt ~ poly(age, 2) + scale(lwt) + race * smoke + ht + cut(age, 3), births)),
  logit = list("birthwt", glm(low ~ lwt + I(2 * lwt) + relevel(factor(race), "white") + I(age > median(age)),
                              binomial, births, control = glm.control(epsilon = 1e-11))),
  poisson = list("ships", glm(incidents ~ type + offset(log(service + 1)), poisson, ships, control = tight))
)
expected <- lapply(fits, function(pair) {
  fit <- pair[[2]]
  list(data = pair[[1]], estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))),
       deviance = deviance(fit), aic = AIC(fit), prediction = unname(head(fitted(fit), 12)))
})
versions <- list(R = R.version.string, jsonlite = as.character(packageVersion("jsonlite")))
jsonlite::write_json(list(versions = versions, models = expected), "expected.json",
                     auto_unbox = TRUE, digits = 12, na = "null", pretty = TRUE)
