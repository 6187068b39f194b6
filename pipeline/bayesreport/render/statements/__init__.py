"""What a report says, decided from the typed result: one file a subject. The English is in the templates.

A template reaches each file as `statements.NAME`, and prints what it returns with the filter `say`.
"""

from bayesreport.render.statements import answers as answers
from bayesreport.render.statements import captions as captions
from bayesreport.render.statements import checks as checks
from bayesreport.render.statements import comparison as comparison
from bayesreport.render.statements import computation as computation
from bayesreport.render.statements import conclusion as conclusion
from bayesreport.render.statements import consequences as consequences
from bayesreport.render.statements import decision as decision
from bayesreport.render.statements import described as described
from bayesreport.render.statements import differences as differences
from bayesreport.render.statements import effect_names as effect_names
from bayesreport.render.statements import effect_tables as effect_tables
from bayesreport.render.statements import effects as effects
from bayesreport.render.statements import estimates as estimates
from bayesreport.render.statements import guidelines as guidelines
from bayesreport.render.statements import leads as leads
from bayesreport.render.statements import limits as limits
from bayesreport.render.statements import methods as methods
from bayesreport.render.statements import model as model
from bayesreport.render.statements import movement as movement
from bayesreport.render.statements import phrases as phrases
from bayesreport.render.statements import pictures as pictures
from bayesreport.render.statements import predictions as predictions
from bayesreport.render.statements import priors as priors
from bayesreport.render.statements import question as question
from bayesreport.render.statements import repairs as repairs
from bayesreport.render.statements import robustness as robustness
from bayesreport.render.statements import sensitivity as sensitivity
from bayesreport.render.statements import series as series
from bayesreport.render.statements import tables as tables
from bayesreport.render.statements import variations as variations
