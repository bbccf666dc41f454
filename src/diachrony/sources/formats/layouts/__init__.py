"""The pages that OCR engines and libraries deliver."""
