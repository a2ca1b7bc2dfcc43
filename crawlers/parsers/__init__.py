"""Page parsers: text in, a Page out. They import no Scrapy and fetch nothing."""
