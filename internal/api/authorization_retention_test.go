package api_test

func retentionRows() []row {
	const empty = `{"type":"elowen-conversation","version":1}` + "\n" + `{"type":"end","lines":1}`
	return []row{
		on("GET /conversations/$conversation/export", owners("conversation"), 200).given("turn").showsOnly(theOwner),
		on("POST /conversations/import", anyAccount, 201).with(empty),
		on("POST /conversations/import?projectId=$project", owners("project"), 201).with(empty),
		on("GET /retention", administrators, 200),
		on("POST /retention", administrators, 200),
		on("GET /requests", administrators, 200),
		on("GET /requests/$conversation", administrators, 200).given("turn"),
		on("GET /requests/$conversation/1", administrators, 200).given("turn"),
		on("GET /requests/$conversation/1/segments", administrators, 200).given("turn").showsOnly(anAdministrator),
		on("GET /requests/$conversation/1/body", administrators, 200).given("turn").showsOnly(anAdministrator),
	}
}
