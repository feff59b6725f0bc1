# Writes formulas.json: R's terms and model matrices. Run it from this folder: Rscript formulas.R
set.seed(3)
n <- 18
d <- data.frame(
  y = round(rexp(n) + 1, 2), x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2),
  k = rep(c(4, 10, 6), 6), m = replace(round(rnorm(n), 1), c(2, 5), NA),
  g = rep(c("b", "a", "c"), each = 6), h = rep(c("u", "v"), 9), l = rep(c(TRUE, TRUE, FALSE), 6),
  o = factor(sample(rep(c("low", "mid", "high"), 6)), c("low", "mid", "high")),
  s = rep(c("10", "2.5"), 9), "año.1" = sample(n), "body mass" = sample(n), check.names = FALSE
)

valued <- c(
  "y ~ x", "y ~ 1", "y ~ 0 + g", "y ~ g - 1 + h", "y ~ x * g", "y ~ g * h", "y ~ g:h", "y ~ g/x", "y ~ x %in% g",
  "y ~ l * x", "y ~ 0 + l", "y ~ o", "y ~ año.1 + `body mass`", "y ~ log(`body mass`):h", "y ~ `x`", "y ~ .",
  "y ~ . - s - o", "log(y) ~ . - m", "y ~ I(x^2) + I(x**3) + I(x^-0.5)", "y ~ I(-x^2) + I(2^-z*3) + I(2^z^2)",
  "y ~ I(x/2-z) + I((x+z)/2) + I(x - z - 1) + I(x/z/2*3)", "y ~ I(x%%2) + I(z%/%0.3) + I(-k%%3)",
  "y ~ I(x*1e5+100000+1e-4+.50+2L+123456789012+0.001)", "y ~ log(x+1) + log(x, 2) + log(base=3, x) + log(x, b=10)",
  "y ~ log2(x) + log10(x) + log1p(x) + exp(z) + expm1(z) + sqrt(x) + abs(z) + sign(z)",
  "y ~ sin(2*pi*x/12) + cos(x) + tan(z) + atan(z) + asin(x/10) + acos(x/10)",
  "y ~ sinh(z) + cosh(z) + tanh(z) + asinh(z) + acosh(x) + atanh(x/10)",
  "y ~ floor(z) + ceiling(z) + trunc(z) + round(x) + round(x, 1) + round(k*2.5, -1) + round(k/40 + 0.05, digits=1)",
  "y ~ pmin(x, 5) + pmax(x - 5, 0, z) + pmax(m, 0) + pmin(m, z, na.rm=TRUE)",
  "y ~ I(x > 5) + I(z<=0) + I(k==4) + I(k!=6)", "y ~ I(x > 5 & z < 0 | !l)", "y ~ I(!x > 5) + I(!(z < 0))",
  "y ~ I(m > 0 & l) + I(m > 0 | l) + I(m > 0 & !l) + I(!m)", "y ~ x > 5", "y ~ (x > 5) * h", "y ~ !l", "y ~ k %% 3",
  "y ~ I(g == 'a') + I(g != \"b\") + I(s == 10) + I(k == '4') + I(l == TRUE) + I(g == h)",
  "y ~ I(g %in% c('a','c')) + I(k %in% 4:6) + I(m %in% c(0.2, NA)) + I(!k %in% c(4))",
  "y ~ I(l * x) + I((x > 5) * (x - 5)) + I(l + l)", "y ~ is.na(m) + ifelse(is.na(m), 0, m)",
  "y ~ ifelse(z > 0, log(z), 0)", "y ~ ifelse(m > 0, 'up', 'down')", "y ~ ifelse(l, g, 'other')",
  "y ~ ifelse(x < 3, 'a', ifelse(x < 6, 'b', NA))", "y ~ ifelse(x > 5, TRUE, FALSE) + ifelse(no=1, yes=NA, z > 0)",
  "y ~ factor(k)", "y ~ as.factor(k) * x", "y ~ factor(k / 4)", "y ~ factor(k * 25000)", "y ~ factor(l)",
  "y ~ factor(round(m))", "y ~ factor(k, levels = c(10, 4, 6))", "y ~ factor(g, c('c', 'a'))",
  "y ~ factor(k, labels = c('four', 'six', 'ten'))", "y ~ factor(g, labels = 'L')",
  "y ~ factor(k, lev = c(4, 6, 10), lab = c('few', 'few', 'many'))", "y ~ relevel(factor(g), ref = 'b')",
  "y ~ relevel(o, 'high') * x", "y ~ relevel(factor(k), '10')", "y ~ relevel(o, ref = 2)",
  "y ~ factor(relevel(o, 'mid'))", "y ~ cut(x, 3)", "y ~ cut(x, 3, dig.lab = 5)", "y ~ cut(m, 2)",
  "y ~ cut(z, c(-5, 0, Inf))", "y ~ cut(z, c(-Inf, 0, 5)):h",
  "y ~ cut(x, c(0, 3, 6, Inf))", "y ~ cut(z, c(-Inf, 0, Inf), right = FALSE)", "y ~ cut(k, c(4, 6, 10))",
  "y ~ cut(k, c(10, 4, 6), include.lowest = TRUE)", "y ~ cut(k, c(4, 6, 10), right = F, include = T)",
  "y ~ cut(x, seq(0, 9, by = 3))", "y ~ cut(x, seq(0, 9, length.out = 3))", "y ~ cut(x, 0:3 * 3)",
  "y ~ cut(x, breaks = 2, labels = c('lo', 'hi'))", "y ~ cut(x, 4, labels = FALSE)", "y ~ cut(x * 1000, 3)",
  "y ~ cut(x, c(min(x), mean(x), max(x)), include.lowest = TRUE)", "y ~ cut(x, c(0, 5.0001, 5.0002, 9))",
  "y ~ as.numeric(o) + as.numeric(factor(g)) + as.numeric(s) + as.numeric(l) + as.numeric(x)",
  "y ~ as.integer(z * 3) + as.integer(factor(k)) + as.numeric(factor(s)) + as.numeric(x > 5)",
  "y ~ as.numeric(cut(x, 3)) + as.numeric(relevel(o, 'high'))", "y ~ scale(x) * h", "y ~ scale(m)",
  "y ~ scale(x, scale = FALSE) + scale(x, FALSE) + scale(x, 5, 2) + scale(x, center = 1)",
  "y ~ I(scale(x)^2) + scale(log(x))", "y ~ poly(x, 1)", "y ~ poly(x, 3)", "y ~ poly(x, 2) * g", "y ~ poly(k, 2)",
  "y ~ poly(x, degree = 2):poly(z, 2)", "y ~ poly(x, 3, raw = TRUE) + poly(z, 1, raw = T)",
  "y ~ poly(x, 2, raw = FALSE)", "y ~ poly(scale(log(x)), 2)", "y ~ I(x - mean(x)) + I((z - mean(z))/sd(z))",
  "y ~ I((x - min(x))/(max(x) - min(x)))", "y ~ I(m - mean(m, na.rm = TRUE))", "y ~ I(x > mean(abs(x - mean(x))))",
  "y ~ I(x > median(x)) + I(m - median(m, na.rm = TRUE)) + pmin(z, quantile(z, 0.9))",
  "y ~ cut(x, quantile(x), include.lowest = TRUE)", "y ~ cut(m, quantile(m, 0:3/3, na.rm = TRUE))",
  "y ~ x + offset(log(k)) + offset(z)", "y ~ offset(z)", "cbind(k, 12 - k) ~ x", "cbind(s = k, f = año.1) ~ g",
  "y / k ~ x", "I(y > 2) ~ x", "sqrt(y) ~ x", "scale(y) ~ z"
)

named <- c(
  "y ~ z:x + x", "y ~ (x + z)/g", "y ~ g %in% (x + z)", "y ~ x/(g + h)", "y ~ g/h/x", "y ~ (x + z + g)^2 - x:z",
  "y ~ (g + h + x + l)^3", "y ~ (g + h)^5", "y ~ -x + z", "y ~ x - 0", "y ~ x + (0 + z)", "y ~ x - (z - 1)", "y ~ -1 + g",
  "y ~ 0 + x + 1", "y ~ g:h + x:g", "y ~ x:z + x:g", "y ~ 0 + x:g + z:h", "y ~ 0 + x + x:g + h", "y ~ 0 + x + x:g",
  "y ~ 0 + g:h + x", "y ~ (x + z) * (g + h)", "y ~ x^2", "y ~ x + x", "y ~ g * h - g", "y ~ g * h * l - g:h:l",
  "y ~ x + k - k", "y ~ h:g + . - m", "y ~ . + log(x)", "y ~ (. - m - s - o - k - z)^2", "y ~ g * (. - g - m - s - o)"
)
random_side <- function(depth) {
  if (depth == 0) return(sample(c("x", "z", "g", "h", "l"), 1))
  operator <- sample(c("+", "+", "+", ":", ":", "*", "/", "%in%", "^"), 1)
  if (operator == "^") return(sprintf("(%s)^%d", random_side(depth - 1), sample(2:3, 1)))
  both <- paste(random_side(depth - 1), operator, random_side(sample(depth, 1) - 1))
  if (runif(1) < 0.5) sprintf("(%s)", both) else both
}
endings <- c("", "", " - 1", " - g", " - x + 0")
named <- c(named, replicate(100, paste0("y ~ ", random_side(3), sample(endings, 1))))

describe <- function(text, values) {
  frame <- suppressWarnings(model.frame(as.formula(text), d, na.action = na.pass))
  layout <- terms(frame)
  design <- model.matrix(layout, frame)
  case <- list(formula = text, terms = I(attr(layout, "term.labels")), names = I(as.character(colnames(design))))
  if (values) {
    case$matrix <- unname(t(design))
    case$response <- unname(t(as.matrix(model.response(frame)) + 0))
    case$offset <- model.offset(frame)
  }
  case
}

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(12), na = "null", dataframe = "columns")
lines <- function(texts, values) paste(sapply(texts, function(text) json(describe(text, values))), collapse = ",\n")
writeLines(sprintf(
  '{"versions":%s,\n"data":%s,\n"valued":[\n%s],\n"named":[\n%s]}',
  json(list(R = R.version.string, jsonlite = format(packageVersion("jsonlite")))),
  json(d), lines(valued, TRUE), lines(named, FALSE)
), "formulas.json", useBytes = TRUE)
