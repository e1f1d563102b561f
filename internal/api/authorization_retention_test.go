package api_test

func retentionRows() []row {
	return []row{
		on("GET /retention", administrators, 200),
		on("POST /retention", administrators, 200),
		on("GET /requests", administrators, 200),
		on("GET /requests/$conversation", administrators, 200).given("turn"),
		on("GET /requests/$conversation/1", administrators, 200).given("turn"),
		on("GET /requests/$conversation/1/segments", administrators, 200).given("turn").showsOnly(anAdministrator),
		on("GET /requests/$conversation/1/body", administrators, 200).given("turn").showsOnly(anAdministrator),
	}
}
