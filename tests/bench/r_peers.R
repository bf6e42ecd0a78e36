# Prints an R peer's best time, from a CSV file to a fitted model, and its answer, as JSON.
#
# usage: Rscript r_peers.R PEER FILE
suppressMessages({
  library(data.table)
  library(fixest)
  library(glmnet)
  library(logistf)
})
arguments <- commandArgs(trailingOnly = TRUE)
threads <- as.integer(Sys.getenv("OPENBLAS_NUM_THREADS", "1"))
setDTthreads(threads)
setFixest_nthreads(threads)
setFixest_notes(FALSE)
panel <- y ~ x1 + x2 + x3 + x4 + x5 | t6 + t7

# Each fits, and returns a function that finds its answer off the clock.
peers <- list(
  # The folds differ from lrtrain's, so the answer is on all the rows: the size of the 20th fit.
  glmnet = function(rows) {
    fit <- cv.glmnet(as.matrix(rows[, !"y"]), rows$y, family = "binomial", nfolds = 5)
    function() fit$nzero[[20]]
  },
  feols = function(rows) {
    fit <- feols(panel, rows, cluster = ~t6)
    function() coef(fit)[["x1"]]
  },
  feols_slopes = function(rows) {
    slopes <- feols(panel, rows, only.coef = TRUE)
    function() slopes[["x1"]]
  },
  logistf = function(rows) {
    fit <- logistf(y ~ ., rows, pl = FALSE)
    function() coef(fit)[["x1"]]
  },
  feglm = function(rows) {
    fit <- feglm(panel, rows, family = "binomial", cluster = ~t6)
    function() coef(fit)[["x1"]]
  }
)
seconds <- Inf
for (round in 1:2) {
  took <- system.time(answer <- peers[[arguments[1]]](fread(arguments[2])))
  seconds <- min(seconds, took[["elapsed"]])
}
cat(sprintf('{"seconds": %g, "answer": %.17g}\n', seconds, answer()))
