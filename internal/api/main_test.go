package api_test

import (
	"testing"

	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestMain(m *testing.M) { instance.Main(m) }
