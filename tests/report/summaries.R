# Writes summaries.json: the figures of R's printed summaries. Run it from this folder.
cases <- list(
  c("lm", "mpg ~ wt + hp", "mtcars"),
  c("lm", "mpg ~ 0 + wt + I(disp * 1000)", "mtcars"),
  c("lm", "bwt ~ age + lwt", "birthwt"),
  c("lm", "Employed ~ GNP + Population + Year", "longley"),
  c("lm", "I(Volume / 1e6) ~ Girth + Height", "trees"),
  c("lm", "Hwt ~ Bwt", "cats"),
  c("binomial", "low ~ age * lwt", "birthwt"),
  c("binomial", "cbind(Menarche, Total - Menarche) ~ Age", "menarche"),
  c("poisson", "Claims ~ Holders", "insurance"),
  c("quasipoisson", "Ozone ~ Wind + Temp", "airquality"),
  c("gaussian", "dist ~ speed + I(speed^2)", "cars")
)
options(width = 200)
printed <- lapply(cases, function(case) {
  d <- read.csv(file.path("..", "oracle", "data", paste0(case[3], ".csv")))
  fit <- if (case[1] == "lm") lm(as.formula(case[2]), d) else glm(as.formula(case[2]), case[1], d)
  lines <- capture.output(print(summary(fit), show.residuals = TRUE))
  lines <- lines[grep("Residuals:", lines)[1]:length(lines)]
  lines <- lines[!grepl("deleted due to|^Signif", lines)]
  list(family = case[1], formula = case[2], data = case[3], text = paste(lines, collapse = "\n"))
})
jsonlite::write_json(
  list(r = R.version.string, jsonlite = format(packageVersion("jsonlite")), cases = printed),
  "summaries.json", auto_unbox = TRUE, pretty = TRUE
)
