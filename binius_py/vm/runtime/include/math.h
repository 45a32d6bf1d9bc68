/* Floating point is computed in software, by the compiler's own library. */
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define M_E 2.71828182845904523536
#define M_PI 3.14159265358979323846

#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

double sqrt(double), exp(double), exp2(double), log(double), log2(double), log10(double);
double sin(double), cos(double), tan(double);
double fabs(double), floor(double), ceil(double), round(double), trunc(double);
double fmod(double, double), fmin(double, double), fmax(double, double);

float sqrtf(float), expf(float), exp2f(float), logf(float), log2f(float), log10f(float);
float sinf(float), cosf(float), tanf(float);
float fabsf(float), floorf(float), ceilf(float), roundf(float), truncf(float);
float fmodf(float, float), fminf(float, float), fmaxf(float, float);
