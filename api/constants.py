PREFIX = "/api/v1/"
SCHEMAS = "#/components/schemas/"
MAX_PAGE = 200
