package e2e

import (
	"testing"

	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestMain(m *testing.M) { instance.Main(m) }
