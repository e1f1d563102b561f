package main

// atScale measures a tenth of the size first, to show how cost grows. The target
// is for the full size.
func atScale(size int, measure func(n int) (figure, error)) ([]figure, error) {
	small, err := measure(tenth(size))
	if err != nil {
		return nil, err
	}
	small.target = 0
	full, err := measure(size)
	return []figure{small, full}, err
}

func tenth(n int) int { return max(1, n/10) }
