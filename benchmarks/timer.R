# Times one job for contenders.py: Rscript timer.R FOLDER RUNS LEAST MOST
# FOLDER holds the columns as raw doubles, setup.R and timed.R. `result` gets the best time, then the answer.
local({
  arguments <- commandArgs(trailingOnly = TRUE)
  setwd(arguments[1])
  effort <- as.numeric(arguments[2:4])

  read_column <- function(name) {
    path <- paste0(name, ".column")
    values <- readBin(path, "double", file.size(path) / 8)
    labels <- paste0(name, ".levels")
    if (!file.exists(labels)) return(values)
    structure(as.integer(values), levels = readLines(labels), class = "factor")
  }
  names <- sub("[.]column$", "", list.files(pattern = "[.]column$"))
  d <<- as.data.frame(sapply(names, read_column, simplify = FALSE))

  tryCatch(source("setup.R"), packageNotFoundError = function(error) {
    message("no R package ", error$package)
    quit(status = 3)
  })
  job <- parse("timed.R")
  times <- c()
  repeat {
    start <- Sys.time()
    answer <- eval(job, globalenv())
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    if (sum(times) > effort[3] || (length(times) >= effort[1] && sum(times) > effort[2])) break
  }
  writeBin(c(min(times), as.numeric(unlist(answer))), "result")
})
