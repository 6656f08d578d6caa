"""Common given names, which tell a writer from a section or a company where no markup does."""

import re
import unicodedata

from newscrawler.core.wordlists import words

# Model-written, without accents, and without most of those that are also words or places.
_GIVEN = words(
    """aaron abby abdul abhishek abigail adam aditya adrian adriana agnes agnieszka ahmad ahmed
    ahmet aisha akira alain alan albert alberto alejandra alejandro aleksandra alessandra alessandro
    alex alexa alexander alexandra alexandre alexei alexis alfonso alfredo ali alice alicia alina
    alison allison alvaro alyssa amanda amelia amelie amir amit amy ana anastasia anders andre
    andrea andreas andrei andres andrew andrzej andy angela angelika anil anita anja anjali ankit
    ann anna annabel anne annette annie annika anthony antje antoine anton antonia antonio arjun
    arnaud arne arthur arturo arun ashley astrid audrey aurelie axel ayse barbara barry bart bastian
    beatrice beatriz becky ben benedikt benjamin benoit bernard bernd beth bethany bettina betty
    bianca birgit bjorn bob boris brad bradley brandon brenda brendan brett brian bridget brigitte
    britta brittany brooke bruce bruno bryan caitlin caleb cameron camila camille cara carina carl
    carla carlo carlos carly carmen carol carola carolin caroline carolyn carrie carsten casey
    catherine cathy cecile cecilia cedric celia celine cesar charles charlie charlotte cheryl chiara
    chloe chris christiane christina christine christoph christophe christopher ciara cindy claire
    clara clare claude claudia claudio clemens clement colin colleen connie connor conor constanze
    corinna cornelia courtney craig cristian cristina cynthia dagmar damian damien dan dana daniel
    daniela daniele danielle danny darren dave david davide debbie deborah debra deepak denis denise
    dennis derek diana diane didier diego dieter dirk dmitry dominic dominik dominique donald donna
    doris dorothy doug douglas duncan dylan eddie edgar eduardo edward eileen elaine eleanor elena
    eli elias elisa elisabeth elise eliza elizabeth elke ella ellen ellie elliot elodie emanuel emil
    emilia emilie emilio emily emma emmanuel emre enrico enrique eric erica erik erika erin ernesto
    esteban esther ethan eugene eva evan evelyn ewa fabian fabien fabio fabrice fatima federica
    federico felipe felix fernanda fernando filip filippo fiona florian frances francesca francesco
    francis francisco francois frank franz franziska fred frederic frederik fredrik friederike
    gabriel gabriela gabriele gabrielle gail gareth gary gavin gemma geoff geoffrey georg george
    georgina gerald gerard gerd gerhard gerry gilles gillian gina giorgio giovanni giulia giuseppe
    glenn gloria gonzalo gordon graeme graham greg gregor gregory guido guillaume guillermo gustavo
    hanna hannah hannes hans harald harriet harry hassan heather hector heidi heike heiko heinz
    helen helena helene helmut hendrik henning henri henrik henry herbert holger holly howard hugh
    hugo hussein iain ian ibrahim ignacio igor ilaria imogen imran ines inga ingo ingrid irene irina
    iris isaac isabel isabella isabelle ivan jack jackie jacob jacobo jacqueline jacques jaime jake
    jakob jakub james jamie jan jana jane janet janice janina jared jasmin jasmine jason javier jay
    jean jeanne jeff jeffrey jen jenna jennifer jenny jens jeremy jeroen jerome jerry jess jesse
    jessica jessie jill jim jimmy joachim joan joana joanna joanne joao jochen jodie joe joel johan
    johann johanna johannes john jon jonas jonathan jorg jorge jose josef joseph josh joshua joyce
    juan judith judy julia julian juliana juliane julie julien juliette julio julius jurgen justin
    justine kai kaitlyn kara karen karin karina karl karsten katarzyna kate katharina katherine
    kathleen kathrin kathryn kathy katie katja katrin katy kayla keith kelly kelsey ken kenneth
    kerry kerstin kevin khaled kieran kim kimberly kirsten kirsty klaus konrad konstantin kristen
    kristin kristina krzysztof kurt kyle lara larissa larry lars laura laure lauren laurence laurent
    laurie lawrence lea leah leila lena leo leon leonardo leonie leslie leticia lewis liam lily
    linda lindsay lindsey lisa liz lizzie lorena lorenzo lori louis louisa louise luc luca lucas
    lucia lucie lucy luigi luis luisa luiz lukas luke lydia lynn maarten madeleine madeline
    magdalena maggie magnus maike maja malcolm malte manfred manish manoj manon manuel manuela mara
    marc marcel marcelo marcia marcin marco marcos marcus marek maren margaret margarita maria
    mariam mariana marianne marie marilyn marina mario marion marisa marissa marius mark marko
    markus marlene marta martha martin martina marvin mary massimo mateusz mathias mathieu mathilde
    matias matt matteo matthew matthias matthieu maureen maurice mauricio maurizio max maxime
    maximilian maya meg megan meghan mehmet melanie melinda melissa meredith mia michael michaela
    michal michel michele michelle miguel mikael mike mikhail miranda miriam mitchell mohamed
    mohammad mohammed molly monica monika monique moritz muhammad mustafa nadia nadine nancy naomi
    natalia natalie natasha nate nathalie nathan nathaniel neha neil nicholas nick nico nicola
    nicolas nicole niels nigel nikhil niklas nikolai nils nina noah noel nora norbert norman nuria
    olaf ole olga oliver olivia olivier omar oscar oskar owen pablo paige pamela paola paolo pascal
    patricia patrick patrik paul paula pauline paulo pavel pawel pedro pete peter petra phil philip
    philipp philippe phillip phoebe pierre pieter pietro pilar piotr polina pooja priya rachael
    rachel rafael rahul rainer raj rajesh ralf ralph ramon randy raphael raquel raul ravi raymond
    rebecca regina reinhard remi renata renate rene renee ricardo riccardo richard rick rita rob
    robert roberta roberto robin robyn rodrigo roger rohit roland rolf romain ron ronald ronja rory
    rosie ross roy ruben rudolf russell ruth ryan sabine sabrina sally salvatore sam samantha samir
    samuel sandra sandrine sandro sanjay sara sarah sascha sasha saskia scott sean sebastian
    sebastien serge sergei sergey sergio seth shane shannon sharon shaun shawn sheila shirley silke
    silvia simon simona simone sofia sonia sonja sophia sophie soren stacey stacy stanley stefan
    stefanie stefano steffen stella stephan stephane stephanie stephen steve steven stuart sunil
    suresh susan susana susanna susanne suzanne sven svenja svetlana swati sylvain sylvia sylvie
    tamara tanja tanya tara tatiana ted teresa terry tessa theo theodore theresa thibault thierry
    thomas thorsten tiago tiffany tilman tim timo timothy tina tobias toby todd tom tomas tomasz
    tommy toni tony torsten tracy travis trevor tristan tyler udo ulf ulrich ulrike ursula ute uwe
    valentin valentina valeria valerie vanessa vera verena veronica veronika veronique vicente vicky
    victor vijay vikram viktor vincent vincenzo vivek vivian vladimir volker walter warren wayne
    wendy werner wiebke william wojciech wolfgang xavier yann yannick yasmin youssef yulia yusuf
    yves yvonne zach zachary zack zoe"""
)
_FULL_NAME = re.compile(
    r"(?:(?:Dr|Prof)\.? )*([^\W\d_]+)(?:-[^\W\d_]+)?(?: (?:[^\W\d_]|[.'’-])+){1,4}(?<!\.)"
)

# Common Chinese surnames that seldom open a word. Places and offices are told by their endings.
_CHINESE_NAME = (
    r"(?:[王李张張刘劉陈陳杨楊赵趙吴吳徐孙孫朱郭何林罗羅郑鄭梁谢謝宋唐韩韓冯馮邓鄧曹彭曾肖董袁潘蒋蔣蔡"
    r"杜叶葉苏蘇魏吕呂丁沈姚卢盧姜崔谭譚汪范廖贾賈邹鄒孟秦邱尹薛侯郝龚邵]|[欧歐][阳陽]|司[马馬]|[诸諸]葛)"
    r"[\u4e00-\u9fff]{1,2}(?<![州阳陽山岛島局网網报報市县縣区區省部处處院办会會社站国國业業])"
)


def has_surname(name: str) -> bool:
    return len(name) <= 4 and not name.isascii() and bool(re.fullmatch(_CHINESE_NAME, name))


def has_given_name(name: str) -> bool:
    """Whether a few words in capitals open with one."""
    if len(name) > 50 or not (found := _FULL_NAME.fullmatch(name)) or found[1].islower():
        return False
    plain = unicodedata.normalize("NFKD", found[1].lower()).encode("ascii", "ignore").decode()
    return plain in _GIVEN and not any(len(it) > 3 and it.islower() for it in name.split())
