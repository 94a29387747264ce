// What memory allows: c = a * 1.1 + b, and scaling an array in place, on every core. Prints the best of five runs.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  long cells = atol(arguments[1]);
  double *a = malloc(cells * 8), *b = malloc(cells * 8), *c = malloc(cells * 8);
  for (long at = 0; at < cells; at++) a[at] = b[at] = c[at] = at % 1009;
  double formula = 1e9, scaling = 1e9;
  for (int run = 0; run < 5; run++) {
    double start = omp_get_wtime();
#pragma omp parallel for
    for (long at = 0; at < cells; at++) c[at] = a[at] * 1.1 + b[at];
    double middle = omp_get_wtime();
#pragma omp parallel for
    for (long at = 0; at < cells; at++) a[at] *= 1.1;
    double end = omp_get_wtime();
    if (middle - start < formula) formula = middle - start;
    if (end - middle < scaling) scaling = end - middle;
  }
  printf("{\"formulaMs\": %f, \"scalingMs\": %f, \"last\": %f}\n", formula * 1000, scaling * 1000, c[cells - 1]);
}
