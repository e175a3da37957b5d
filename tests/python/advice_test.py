import sys
import threading
import tracemalloc
import unittest

import numpy as np
import scipy.sparse
import solver_advisor
from matrices import make_laplacian


class AdviceTest(unittest.TestCase):
    def test_applies_the_request(self) -> None:
        ranking = solver_advisor.advise(
            make_laplacian(20), top=3, rtol=1e-4, prefix="p_", iterative_only=True
        )
        self.assertEqual(len(ranking), 3)
        for item in ranking:
            self.assertRegex(item.options, "^-p_ksp_type .* -p_ksp_rtol ")
            self.assertNotEqual(item.method, "direct")
            self.assertLess(item.seconds_low, item.seconds_high)

    def test_gives_equal_features_for_every_format_and_real_dtype(self) -> None:
        matrix = make_laplacian(6, convection=2)
        expected = solver_advisor.compute_features(matrix, "basic")
        self.assertAlmostEqual(expected["frobenius_norm"], np.linalg.norm(matrix.data))
        wide_indices = matrix.copy()
        wide_indices.indices = matrix.indices.astype(np.int64)
        variants = [matrix.asformat(name) for name in ("csc", "coo", "bsr", "lil", "dok", "dia")]
        variants += [matrix.astype(np.float32), matrix.astype(int), wide_indices]
        for variant in [*variants, scipy.sparse.csr_array(matrix)]:
            features = solver_advisor.compute_features(variant, "basic")
            np.testing.assert_allclose(list(features.values()), list(expected.values()), atol=1e-12)

    def test_predicts_more_time_for_a_larger_rectangular_matrix(self) -> None:
        small, large = (solver_advisor.predict_spmv(make_laplacian(n)[5:]) for n in (10, 200))
        self.assertGreater(large.low, small.high)

    def test_diagnoses_a_saddle_point(self) -> None:
        constraints = scipy.sparse.eye(20, 100)
        matrix = scipy.sparse.bmat([[make_laplacian(10), constraints.T], [constraints, None]])
        self.assertIn("saddle_point", [item.kind for item in solver_advisor.diagnose(matrix)])

    def test_does_not_copy_the_arrays(self) -> None:
        for matrix in (make_laplacian(300), make_laplacian(300).tocsc()):
            tracemalloc.start()
            solver_advisor.advise(matrix)
            peak_bytes = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            self.assertLess(peak_bytes, matrix.indptr.nbytes)

    def test_releases_the_gil(self) -> None:
        # With this interval, the main thread runs again only when the other one releases the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        arguments = (make_laplacian(300), "advanced")
        thread = threading.Thread(target=solver_advisor.compute_features, args=arguments)
        thread.start()
        self.assertTrue(thread.is_alive())
        thread.join()

    def test_names_the_invalid_parameter(self) -> None:
        def corrupt(attribute: str, value: object) -> scipy.sparse.csr_matrix:
            matrix = scipy.sparse.identity(3, format="csr")
            setattr(matrix, attribute, np.array(value))
            return matrix

        for matrix, error, text in [
            (np.eye(3), TypeError, "`matrix` has the type ndarray"),
            (1j * make_laplacian(2), TypeError, "`matrix` has the dtype complex128"),
            (make_laplacian(2)[1:], ValueError, r"`matrix` has the shape \(3, 4\)"),
            (scipy.sparse.csr_matrix((0, 0)), ValueError, "`matrix` has the shape"),
            (corrupt("indices", [0, 1, 3]), ValueError, "`matrix` .* row 2 has column index 3"),
            (corrupt("indices", [0.0, 1, 2]), TypeError, "`matrix` .* must be integers"),
            (corrupt("indptr", [0, 1, 2]), ValueError, "`matrix` .* needs 4 offsets"),
            (corrupt("indptr", [0, 1, 2, 9]), ValueError, "`matrix` .* describe 9 entries"),
            (corrupt("data", [1.0, 1]), ValueError, "`matrix` .* one value per index"),
            (corrupt("data", [1, np.nan, 1]), ValueError, "`matrix` .* nan"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                solver_advisor.advise(matrix)
        for arguments, error, text in [
            ({"rtol": 2}, ValueError, "`rtol`"),
            ({"top": "all"}, TypeError, "`top`"),
            ({"model": "missing.model"}, OSError, "missing.model"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                solver_advisor.advise(make_laplacian(3), **arguments)


if __name__ == "__main__":
    unittest.main()
