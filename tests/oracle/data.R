# Writes data/*.csv from R's datasets package and MASS. Run it from this folder: Rscript data.R
birthwt <- transform(
  MASS::birthwt,
  race = c("white", "black", "other")[race], smoke = c("no", "yes")[smoke + 1], ht = ht == 1
)
sets <- list(
  airquality = airquality, birthwt = birthwt, cars = cars, cats = MASS::cats, esoph = esoph,
  infert = infert[1:6], insectsprays = InsectSprays, insurance = MASS::Insurance, iris = iris,
  leuk = MASS::leuk, longley = longley, menarche = transform(MASS::menarche, share = Menarche / Total),
  mtcars = mtcars, npk = npk, pima = MASS::Pima.tr2, quine = MASS::quine, ships = MASS::ships,
  snails = MASS::snails, swiss = swiss, titanic = as.data.frame(Titanic), toothgrowth = ToothGrowth,
  trees = trees, ucb = as.data.frame(UCBAdmissions), warpbreaks = warpbreaks, whiteside = MASS::whiteside,
  survey = MASS::survey[c("Sex", "Wr.Hnd", "W.Hnd", "Pulse", "Exer", "Smoke", "Height")]
)
for (name in names(sets)) {
  write.csv(sets[[name]], sprintf("data/%s.csv", name), row.names = FALSE, na = "", quote = FALSE)
}
