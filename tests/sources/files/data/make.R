# Writes the R, Stata and SAS samples. Run from this folder; made with R 4.5 and haven 2.5.
d <- data.frame(
  y = c(1.5, NA, 3), n = c(1L, 2L, NA), ok = c(TRUE, NA, FALSE), nombre = c("Íñigo", NA, "NA"),
  nivel = factor(c("bajo", NA, "alto"), c("bajo", "medio", "alto")),
  dia = as.Date(c("2024-01-02", NA, "2024-03-04")), row.names = c("a", "b", "c")
)
saveRDS(d, "frame.rds")
otro <- data.frame(x = 1:3, orden = ordered(c("b", "a", "b"), c("b", "a")))
save(d, otro, file = "two.RData")
coded <- tibble::tibble(
  sexo = haven::labelled(c(2, 1, 2), c(Mujer = 1, Hombre = 2)), x = c(1.5, haven::tagged_na("a"), 3)
)
saveRDS(coded, "coded.rds")
haven::write_dta(coded, "coded.dta")
haven::write_xpt(data.frame(x = c(1.5, NA, 3), g = c("a", "", "b")), "plain.xpt")
suppressWarnings(haven::write_sas(data.frame(x = c(1.5, NA, 3), g = c("a", "", "b")), "plain.sas7bdat"))
