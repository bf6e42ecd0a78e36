# Fits seeded random problems with lrtrain and with R, and counts the disagreements.
# usage: Rscript against_r.R LRTRAIN [PROBLEMS]
arguments <- commandArgs(trailingOnly = TRUE)
lrtrain <- arguments[1]
problems <- if (length(arguments) > 1) as.integer(arguments[2]) else 600

make_problem <- function(seed) {
  set.seed(seed)
  rows <- sample(c(60, 200, 1000, 30000), 1, prob = c(3, 4, 3, 0.5))
  count <- sample(1:8, 1)
  x <- matrix(rnorm(rows * count), rows) + sample(c(0, 1, 3), 1) * rnorm(rows)
  if (count > 1 && runif(1) < 0.3) x[, count] <- x[, 1] + 10^runif(1, -5, -2) * rnorm(rows)
  z <- drop(scale(x) %*% rnorm(count)) / sqrt(count)
  scales <- 10^runif(count, -1, 1) * 10^(sample(c(0, 4, 12), 1) * runif(count, -1, 1))
  offsets <- sample(c(0, 10, 1000), 1) * rnorm(count)
  data <- as.data.frame(sweep(sweep(x, 2, offsets, "+"), 2, scales, "*"))
  for (name in c("g", "h")[seq_len(sample(0:2, 1))]) {
    level <- sample(sample(2:5, 1), rows, replace = TRUE)
    z <- z + rnorm(5, sd = 0.5)[level]
    data[[name]] <- letters[level]
  }
  is_linear <- seed %% 2 == 0
  rarity <- if (rows >= 1000) sample(c(0, 4), 1) else 0
  data$y <- if (is_linear) 5 + z + rnorm(rows) else rbinom(rows, 1, plogis(z - rarity))
  data$w <- if (runif(1) < 0.3) sample(1:4, rows, replace = TRUE) else 1
  list(data = data, is_linear = is_linear)
}

# R is given centred columns and repeated rows, which is the same model with better conditioning.
fit_in_r <- function(problem) {
  data <- problem$data[rep(seq_along(problem$data$w), problem$data$w), ]
  x <- model.matrix(y ~ . - w, data)
  centre <- c(0, colMeans(x)[-1])
  x <- sweep(x, 2, centre)
  fit <- if (problem$is_linear) {
    lm(data$y ~ x - 1, tol = 1e-12)
  } else {
    control <- list(epsilon = 1e-13, maxit = 100)
    first <- glm(data$y ~ x - 1, family = binomial, control = control)
    glm(data$y ~ x - 1, family = binomial, control = control, start = coef(first))
  }
  to_raw <- diag(ncol(x))
  to_raw[1, ] <- to_raw[1, ] - centre
  value <- drop(to_raw %*% coef(fit))
  root <- backsolve(qr.R(fit$qr), t(to_raw), transpose = TRUE)
  error <- sqrt(colSums(root^2)) * (if (problem$is_linear) sigma(fit) else 1)
  p <- 2 * pt(-abs(value / error), if (problem$is_linear) fit$df.residual else Inf)
  list(value = value, error = error, p = p, aic = AIC(fit), extreme = max(abs(predict(fit))))
}

fit_in_lrtrain <- function(problem) {
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  exact <- lapply(problem$data, function(v) if (is.double(v)) sprintf("%.17g", v) else v)
  write.csv(as.data.frame(exact), file, row.names = FALSE, quote = FALSE)
  json <- system2(lrtrain, c(file, "-y y --weights w --stats --json -q"), stdout = TRUE)
  json <- grep('"df": ', json, value = TRUE, invert = TRUE) # the joint tests have p-values too
  field <- function(name) {
    lines <- grep(sprintf('"%s": ', name), json, value = TRUE)
    as.numeric(sub(sprintf('.*"%s": ([^,}]*).*', name), "\\1", lines))
  }
  list(value = field("value"), error = field("std_error"), p = field("p_value"),
       aic = field("aic"), separated = any(grepl('"status": "separated"', json)))
}

worst <- c(value = 0, error = 0, log_p = 0, aic = 0)
separated <- failed <- 0
for (seed in seq_len(problems)) {
  problem <- make_problem(seed)
  ours <- fit_in_lrtrain(problem)
  theirs <- suppressWarnings(fit_in_r(problem))
  if (ours$separated) { # R has no verdict, but its scores must have run away
    separated <- separated + 1
    agrees <- theirs$extreme > 20
  } else {
    normal <- theirs$p > 1e-300
    gaps <- c(max(abs(ours$value - theirs$value) / theirs$error),
              max(abs(ours$error / theirs$error - 1)),
              max(0, abs(log(ours$p / theirs$p) / (1 - log(theirs$p)))[normal]),
              abs(ours$aic / theirs$aic - 1))
    worst <- pmax(worst, gaps)
    agrees <- length(ours$error) == length(theirs$error) && all(gaps < 1e-6)
  }
  if (!agrees) cat("problem", seed, "disagrees\n")
  failed <- failed + !agrees
}
cat(separated, "separated; worst gaps (values in standard errors, the rest relative):\n")
print(signif(worst, 2))
cat(problems - failed, "passed,", failed, "failed\n")
quit(status = failed > 0)
