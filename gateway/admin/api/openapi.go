package api

import _ "embed"

// OpenAPI describes the routes. A test derives it from this package.
//
//go:embed openapi.json
var OpenAPI []byte
