"""What the search knows of English as programmers write it."""

_FILLERS = """
a about after again all also am an and any are as at be because been before being both but by can cannot could did
didn do does doesn doing don each either for from had has have having he her here his how i if in into is isn it its
just ll may me might more most must my no nor not of off on once one only onto or other our out over own please re s
same shall she should so some still such t than that the their them then there these they this those through to too
under until up us ve versus very via vs want was we were what when where whether which while who whom whose why will
with without won would you your
"""
FILLERS = frozenset(_FILLERS.split())

# What a stemmer cannot know: irregular forms, British spellings and programmers' abbreviations.
_FORMS = """
build:built,rebuilt run:ran write:wrote,written break:broke,broken send:sent throw:threw,thrown keep:kept make:made
catch:caught hang:hung hide:hid,hidden hold:held lose:lost find:found choose:chose,chosen begin:began,begun take:took
freeze:froze,frozen leave:left bind:bound child:children index:indices,indexes fail:failure,failures
behavior:behaviour,behaviours color:colour,colours cancel:cancelled,cancellation verify:verification,verifications
config:configuration,configurations,configure,configured,configures,cfg repo:repository,repositories
db:database,databases env:environment,environments dependency:dep,deps doc:documentation dir:directory,directories
parameter:param,params argument:arg,args package:pkg,pkgs message:msg,msgs library:lib,libs kubernetes:k8s
auth:authentication,authenticate,authenticated async:asynchronous,asynchronously init:initialize,initialization
javascript:js typescript:ts postgres:postgresql regex:regexp,regexes,regexps temp:tmp,temporary prod:production
"""
USUAL_FORM = {
    form: usual for usual, _, forms in (entry.partition(":") for entry in _FORMS.split()) for form in forms.split(",")
}

# Any task may have these, so they say little about its subject, however few memories happen to use them.
_VAGUE = """
add adding added another anything better change changes changing code create creating file files fine fix fixing get
getting go going good handle help implement implementing improve issue let like look make making many much need needs
new now ok okay problem put refactor right see set something start support sure task thing things try update updating
use used uses using way work working works write writing
"""
VAGUE = frozenset(_VAGUE.split())

_SYNONYMS = """
delete,remove,drop edit,modify,update big,large,huge small,tiny slow,latency,performance fast,faster,quick,speed
crash,throw,exception,panic error,fail bug,defect hang,stall,timeout,freeze duplicate,twice,double
flaky,intermittent,flake
parallel,concurrent,concurrently,simultaneous compile,build release,publish,ship deploy,rollout folder,dir
setting,settings,config,option flag,option,switch secret,credential,password login,signin,auth check,verify,validate
block,refuse,reject allow,permit fetch,download,retrieve store,save,persist log,logging,print human,person
missing,absent old,stale,outdated function,method endpoint,route money,price,amount,currency upgrade,bump
terminal,cli,console setup,init,install run,execute,invoke spawn,subprocess,exec cache,memoize revert,rollback,undo
"""
SYNONYMS: dict[str, list[str]] = {}
for _group in (entry.split(",") for entry in _SYNONYMS.split()):
    for _word in _group:
        SYNONYMS.setdefault(_word, []).extend(other for other in _group if other != _word)
