#include "model/distributions.h"

#include <math.h>

constexpr double PI = 3.14159265358979323846;
/* Past this many degrees of freedom, t is normal to a double. */
constexpr double MANY_DEGREES = 1e10;

/* ln Γ(a + ½) - ln Γ(a), from its asymptotic series. lgamma would cancel, and it sets a global. */
static double log_gamma_ratio(double a) {
    double factor = 1;
    while (a < 30) {
        factor *= a / (a + 0.5);
        a++;
    }
    const double r = 1 / (a * a);
    return log(factor * sqrt(a)) -
           (1.0 / 8 - (1.0 / 192 - (1.0 / 640 - 17.0 / 14336 * r) * r) * r) / a;
}

/* The continued fraction of the incomplete beta function, by Lentz's method. */
static double beta_fraction(double a, double b, double x) {
    double numerators = 1, denominators = 0, value = 1;
    for (int n = 1; n < 2000000; n++) {
        const int whole = n / 2;
        const double m = whole;
        const double term =
            (n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + n - 1) * (a + n));
        denominators = 1 / (1 + term * denominators);
        numerators = 1 + term / numerators;
        value *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 3e-16)
            break;
    }
    return 1 / value;
}

double lr_two_sided_p(double t, double degrees) {
    if (degrees > MANY_DEGREES || !isfinite(t))
        return erfc(fabs(t) / sqrt(2));
    /* I_x(a, ½) with x = ν / (ν + t²), from whichever side its fraction converges. */
    const double a = degrees / 2, ratio = t * t / degrees, x = 1 / (1 + ratio),
                 rest = ratio / (1 + ratio);
    const double front = exp(log_gamma_ratio(a) - a * log1p(ratio)) * sqrt(rest / PI);
    return x < (a + 1) / (a + 2.5) ? front / a * beta_fraction(a, 0.5, x)
                                   : 1 - 2 * front * beta_fraction(0.5, a, rest);
}

/* I_x(a, b + 1) = I_x(a, b) + xᵃ (1 - x)ᵇ / (b B(a, b)), upwards from b = 0 or from t's tail at b =
 * ½. Here 2a and 2b are the degrees below and above, and x = a / (a + b f). */
double lr_f_tail(double f, size_t degrees_above, double degrees_below) {
    const bool is_odd = degrees_above % 2, is_chi_squared = degrees_below > MANY_DEGREES;
    const double half = f * (double)degrees_above / 2, a = degrees_below / 2,
                 rest = half / (a + half);
    if (!(f > 0 && isfinite(f)))
        return f > 0 ? 0 : 1;
    double tail = is_odd ? lr_two_sided_p(sqrt(2 * half), degrees_below) : 0,
           log_term = is_chi_squared ? -half : -a * log1p(half / a);
    if (is_odd)
        log_term += log(4 / PI * (is_chi_squared ? half : rest)) / 2 +
                    (is_chi_squared ? 0 : log_gamma_ratio(a));
    for (size_t twice_b = is_odd; twice_b < degrees_above; twice_b += 2) {
        const double b = (double)twice_b / 2;
        tail += exp(log_term);
        log_term += log((is_chi_squared ? half : rest * (a + b)) / (b + 1));
    }
    return fmin(tail, 1);
}

double lr_critical_value(double p, double degrees) {
    double low = 0, high = 2;
    while (lr_two_sided_p(high, degrees) > p && high < 1e150) {
        low = high;
        high *= 2;
    }
    for (int halvings = 0; halvings < 56; halvings++) {
        const double middle = (low + high) / 2;
        if (lr_two_sided_p(middle, degrees) > p)
            low = middle;
        else
            high = middle;
    }
    return high;
}
