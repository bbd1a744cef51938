# The page that `restore --report` and `restore report` write.

centerburst_embed_page(centerburst_tools tools/report/page.hpp centerburst::report::page_template
  STYLE page.css
  SCRIPTS data.js explorer.js maps.js stages.js run.js main.js)
